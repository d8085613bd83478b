---@meta earl.native.writer

---The functions of <earl/writer.h>. A record's fields are a table, whose array part is its list.
---@class earl.native.Writer
---@field define fun(kind: string, id: integer, fields: table)
---@field start_location fun(id: integer)
---@field attribute fun(id: integer, value: number|string)
---@field event fun(kind: string, ticks: integer, fields: table)

local writer = {}

---Writes an archive, whose records `fill` supplies.
---@param folder string
---@param resolution integer
---@param fill fun(out: earl.native.Writer)
function writer.write(folder, resolution, fill) end

return writer
