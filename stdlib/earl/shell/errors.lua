-- Says where in the user's code an error arose, and leaves out the frames of earl's own.

local errors = {}

local MOST_FRAMES, DEEPEST_LEVEL = 6, 200

---The code that was typed or piped in, by the name of its chunk.
---@type table<string, string>
local sources = {}

---Keeps the text of a chunk, to quote its lines from.
---@param chunk_name string As given to `load`.
---@param text string
function errors.remember(chunk_name, text)
  sources[chunk_name] = text
end

---@param chunk_name string
---@param number integer
---@return string?
local function source_line(chunk_name, number)
  local text = sources[chunk_name]
  if not text and chunk_name:sub(1, 1) == "@" then
    local file <close> = io.open(chunk_name:sub(2), "rb")
    text = file and file:read("a")
  end
  for line in (text or ""):gsub("^\u{FEFF}", ""):gmatch("([^\n]*)\n?") do
    number = number - 1
    if number == 0 then return line:gsub("\t", " "):match("^ *(.-)%s*$") end
  end
end

---@param chunk_name string
---@param line integer
---@return string
local function quote(chunk_name, line)
  local text = source_line(chunk_name, line)
  if not text or text == "" then return "" end
  local format = require "earl.display.format"
  return ("\n  %3d | %s"):format(line, format.cut(format.clean(text), 200))
end

---Typed code has no name worth showing.
---@param chunk_name string
---@param line integer
---@return string
local function position(chunk_name, line)
  return chunk_name:find("^=input") and "" or ("%s:%d: "):format(chunk_name:sub(2), line)
end

---Puts the offending line under the message of `load`.
---@param message string
---@param chunk_name string
---@return string
function errors.of_syntax(message, chunk_name)
  local line, reason = message:match("^.-:(%d+): (.*)")
  if not line then return ("%s: %s"):format(chunk_name:sub(2), message) end
  line = math.tointeger(line) --[[@as integer]]
  return position(chunk_name, line) .. reason .. quote(chunk_name, line)
end

---Returns the frames of the user's code that are under way, the innermost first.
---@return debuginfo[]
local function user_frames()
  local frames = {}
  for level = 2, DEEPEST_LEVEL do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    local last = frames[#frames]
    local repeated = last and last.source == frame.source and last.currentline == frame.currentline
    local is_earls = frame.currentline < 0 or frame.source:find("^@stdlib/earl/")
    if not (repeated or is_earls) then frames[#frames + 1] = frame end
  end
  return frames
end

---@param raised any
---@return string
local function text_of(raised)
  if type(raised) == "string" then return raised end
  local ok, text = pcall(require("earl.display.cell").literal, raised)
  return ok and text or "an error that is a " .. type(raised)
end

---Describes an error. Call it from a message handler, while the frames still stand.
---@param raised any
---@return string
function errors.describe(raised)
  local message, frames = text_of(raised):gsub("^stdlib/earl/[%w_/]+%.lua:%d+: ", ""), user_frames()
  if #frames == 0 then return message end
  -- The message starts with a position if Lua put one there: that of a caller, for `error(x, 2)`.
  local first = 1
  for i, frame in ipairs(frames) do
    local prefix = ("%s:%d: "):format(frame.short_src, frame.currentline)
    if message:sub(1, #prefix) == prefix then
      first, message = i, message:sub(#prefix + 1)
      break
    end
  end
  local source, line = frames[first].source, frames[first].currentline
  local text = position(source, line) .. message .. quote(source, line)
  for i = first + 1, math.min(#frames, first + MOST_FRAMES) do
    source, line = frames[i].source, frames[i].currentline
    local where = position(source, line) .. (source_line(source, line) or "")
    text = text .. "\n  called from " .. where:gsub(": $", "")
  end
  return text
end

return errors
