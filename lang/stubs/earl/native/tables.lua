---@meta earl.native.tables
-- The C functions behind tables. Each table is given as its rows, its keys and their units.

---@class earl.native.tables
---@field select fun(rows: table[], keys: string[], units: string[]): earl.Selection
---@field join fun(left: table[], left_keys: string[], left_units: string[], right: table[], right_keys: string[], right_units: string[], on: string[], how: string, suffix: string): table[], earl.Column[]
---@field pivot fun(rows: table[], keys: string[], units: string[], by: string[], across: string, value: string): table[], earl.Column[]
local native = {}

return native
