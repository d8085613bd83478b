-- A folder of patterns as a package: it has modules of its own, which every analysis reads afresh and
-- hands to its workers as text, and it may name the earl that it needs.

local core = require "earl.core"

local M = {}

---@class earl.Plugin
---@field folder string
---@field texts table<string, { path: string, text: string }> Its modules so far, by name.
---@field is_sealed boolean Whether no further module is read from a file.
---@field require fun(name: string): any What its files know as `require`.

---Compiles a file, in which `require` is the plug-in's if there is one.
---@param path string
---@param text string
---@param plugin? earl.Plugin
---@return function
function M.compile(path, text, plugin)
  local start = text:match("^\u{FEFF}()") or 1
  local code = text:sub(text:match("^#[^\n]*()", start) or start)
  local chunk, problem = load(code, "@" .. path, "t")
  if not chunk then error(problem, 0) end
  if not plugin then return chunk end
  local wrapped = "local require = ... return function(...) " .. code .. "\nend"
  return assert(load(wrapped, "@" .. path, "t"))(plugin.require)
end

---@param path string
---@return { path: string, text: string }?
local function read(path)
  local file <close> = io.open(path, "rb")
  local text = file and file:read("a")
  return text and { path = path, text = text }
end

---No file stands in for earl, or for one of Lua's libraries.
---@param name string
---@return boolean
local function is_reserved(name)
  local libraries = " _G coroutine debug earl io math os package string table utf8 "
  return name:find("^earl%.") ~= nil or libraries:find(" " .. name .. " ", 1, true) ~= nil
end

---@param plugin earl.Plugin
---@param name string
---@return { path: string, text: string }?
local function find_module(plugin, name)
  if plugin.texts[name] or is_reserved(name) then return plugin.texts[name] end
  local stem = plugin.folder .. "/" .. name:gsub("%.", "/")
  local found = read(stem .. ".lua") or read(stem .. "/init.lua")
  if found and plugin.is_sealed then
    error(("require '%s' at the top of the file, so that all workers get one text"):format(name), 3)
  end
  plugin.texts[name] = found
  return found
end

---@param folder string
---@return earl.Plugin
function M.new(folder)
  local plugin, loaded, pending = { folder = folder, texts = {}, is_sealed = false }, {}, {}
  ---@param name string
  ---@return any
  function plugin.require(name)
    if loaded[name] ~= nil then return loaded[name] end
    local module = type(name) == "string" and find_module(plugin, name)
    if not module then return (require(name)) end
    if pending[name] then error(("the module '%s' requires itself"):format(name), 2) end
    pending[name] = true
    local _ <close> = setmetatable({}, {
      __close = function()
        pending[name] = nil
      end,
    })
    local value = M.compile(module.path, module.text, plugin)(name, module.path)
    loaded[name] = value == nil or value
    return loaded[name]
  end
  return plugin
end

---Returns a Lua constructor for the plug-in's modules.
---@param plugin? earl.Plugin
---@return string
function M.pack(plugin)
  if not plugin then return "nil" end
  local parts = {}
  for name, module in pairs(plugin.texts) do
    parts[#parts + 1] = ("[%q]={path=%q,text=%q}"):format(name, module.path, module.text)
  end
  return ("{folder=%q,texts={%s}}"):format(plugin.folder, table.concat(parts, ","))
end

---Those of a worker, whose state serves one analysis.
---@type table<string, earl.Plugin>
local unpacked = {}

---Returns this worker's plug-in for what `pack` spelt out.
---@param packed? { folder: string, texts: table }
---@return earl.Plugin?
function M.unpack(packed)
  if not packed then return nil end
  local plugin = unpacked[packed.folder] or M.new(packed.folder)
  unpacked[packed.folder], plugin.texts, plugin.is_sealed = plugin, packed.texts, true
  return plugin
end

---@param version string
---@return string? key It sorts like the version. Nil if that is none.
local function version_key(version)
  local numbers = {}
  for number in (version .. "."):gmatch("(.-)%.") do
    if not number:find("^%d%d?%d?%d?$") then return nil end
    numbers[#numbers + 1] = tonumber(number)
  end
  return #numbers <= 3 and ("%04d%04d%04d"):format(numbers[1], numbers[2] or 0, numbers[3] or 0)
    or nil
end

---Raises if the folder's _plugin.lua asks for a later earl. Keys of later releases are ignored.
---@param folder string
function M.check_version(folder)
  local file = read(folder .. "/_plugin.lua")
  if not file then return end
  local manifest = M.compile(file.path, file.text)()
  local wanted = type(manifest) == "table" and (manifest.earl or "0")
  local key = type(wanted) == "string" and version_key(wanted)
  if not key then error(file.path .. ': it must return a table such as { earl = "0.1" }', 0) end
  if key > version_key(core.earl.version:match("^[%d.]*%d")) then
    local message = "%s: the plug-in needs earl %s or later, and this is %s"
    error(message:format(file.path, wanted, core.earl.version), 0)
  end
end

return M
