-- The module "earl.format": figures as reports write them, for the sentences of findings.

local format = require "earl.display.format"

---@class earl.format
---@field seconds fun(seconds: number): string As in "1.25 ms".
---@field bytes fun(bytes: number): string As in "4 KiB".
---@field count fun(count: number): string As in "12,000".
---@field percent fun(ratio: number): string As in "12.5%".
---@field several fun(count: integer, noun: string): string As in "3 messages".
return {
  seconds = format.seconds,
  bytes = format.bytes,
  count = format.count,
  percent = format.percent,
  several = format.several,
}
