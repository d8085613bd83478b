---@meta earl.native.fields
-- The C functions that add fields to a selection.

---@class earl.native.fields
---@field computed fun(selection: earl.Selection, name: string, expression: string): earl.Selection
---@field values fun(selection: earl.Selection, name: string, objects: earl.Selection, values: any[], count: integer): earl.Selection
---@field neighbours fun(selection: earl.Selection, previous: string, following: string, keys?: string[]): earl.Selection
---@field iteration fun(selection: earl.Selection, name: string, result: earl.Result, callpaths?: earl.Filter): earl.Selection
---@field part fun(selection: earl.Selection, part: table, way: string, start: string, same: string[], least?: integer, most?: integer, type_name: string): earl.Selection
---@field names fun(selection: earl.Selection): string[] Those of its added fields.
---@field describe fun(selection: earl.Selection, field: string): table Like `core.field`.
local native = {}

return native
