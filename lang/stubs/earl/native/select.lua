---@meta earl.native.select
-- The C functions behind selections and groups. An aggregate returns rows and columns.

---@class earl.native.select
---@field stream fun(owner: earl.Owner, stream: string): earl.Selection
---@field list fun(owner: earl.Owner, type_name: string, objects: any[]): earl.Selection
---@field keep fun(selection: earl.Selection, objects: any[]): earl.Selection A list with the same window.
---@field filter fun(selection: earl.Selection, filter?: earl.Filter): earl.Selection Ignores `from`, `to` and `within`.
---@field window fun(selection: earl.Selection, from: number, to: number): earl.Selection
---@field within fun(selection: earl.Selection, pattern: string): earl.Selection
---@field sort fun(selection: earl.Selection, field?: string, descending: boolean, limit?: integer): earl.Selection
---@field each fun(selection: earl.Selection): fun(): any
---@field table fun(selection: earl.Selection, fields: string[]): table[], earl.Column[]
---@field profile fun(selection: earl.Selection, tree?: boolean, counters?: boolean): table[], earl.Column[]
---@field groups fun(selection: earl.Selection): earl.Groups
---@field add_key fun(groups: earl.Groups, field: string)
---@field add_bins fun(groups: earl.Groups, field: string, how: "bins"|"width"|"log", size: number)
---@field edge fun(groups: earl.Groups, key: integer, index: integer): number? Both count from 1.
---@field count fun(groups: earl.Groups): table[], earl.Column[]
---@field sum fun(groups: earl.Groups, field: string): table[], earl.Column[]
---@field stats fun(groups: earl.Groups, field: string): table[], earl.Column[]
---@field aggregate fun(groups: earl.Groups, names: string[], expressions: string[]): table[], earl.Column[]
---@field top fun(groups: earl.Groups, field: string, limit: integer): earl.Selection
---@field inside fun(selection: earl.Selection, visits: earl.Selection): earl.Selection
---@field overlap fun(selection: earl.Selection, key?: string, other: earl.Selection, other_key?: string, exclusive?: boolean): table[], earl.Column[]
---@field idle_name fun(selection: earl.Selection): string? A name in its last filter that fits no region.
local native = {}

return native
