-- Strict parsers for the formats that earl writes. Each raises an error on malformed input.
local formats = {}

local function check_utf8(text)
  assert(utf8.len(text), "invalid UTF-8")
end

local escapes =
  { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }

-- null becomes nil in an object, and false in an array.
function formats.json(text)
  check_utf8(text)
  local at = 1
  local function take(pattern)
    local found, stop = text:match("^" .. pattern .. "()", at)
    at = stop or at
    return found
  end
  local function expect(pattern)
    return take(pattern) or error(("bad JSON at %q"):format(text:sub(at, at + 40)))
  end
  local function rest_of_string()
    local parts = { take('([^"\\\0-\31]*)') }
    while expect('(["\\])') ~= '"' do
      local code = take("u(%x%x%x%x)")
      parts[#parts + 1] = code and utf8.char(tonumber(code, 16)) or escapes[expect('([bfnrt"\\/])')]
      parts[#parts + 1] = take('([^"\\\0-\31]*)')
    end
    return table.concat(parts)
  end
  local function value()
    local opener, made = take('%s*(["[{]?)'), {}
    if opener == '"' then return rest_of_string() end
    if opener == "" then
      local word = expect("([%w.+-]+)")
      if word == "null" then return nil end
      if word == "true" or word == "false" then return word == "true" end
      return assert(word:find("^-?%d") and not word:find("^-?0[%dx]") and tonumber(word), word)
    end
    local closer = opener == "[" and "%]" or "}"
    if take("%s*(" .. closer .. ")") then return made end
    repeat
      if opener == "[" then
        made[#made + 1] = value() or false
      else
        local key = expect('%s*(")') and rest_of_string()
        assert(expect("%s*(:)") and made[key] == nil, key)
        made[key] = value()
      end
    until expect("%s*([," .. closer .. "])") ~= ","
    return made
  end
  local document = value()
  assert(not text:find("%S", at), "text after the JSON")
  return document
end

-- RFC 4180. Returns the rows as tables by the header's names.
function formats.csv(text)
  check_utf8(text)
  local lines, fields, at = {}, {}, 1
  while at <= #text do
    local field, stop = text:match('^([^",\r\n]*)()', at)
    if field == "" then
      local pieces = {}
      while text:find('^"', stop) do
        pieces[#pieces + 1], stop = text:match('^"([^"]*)"()', stop)
        assert(stop, "a quote is never closed")
      end
      field = table.concat(pieces, '"')
    end
    fields[#fields + 1], at = field, stop + 1
    if assert(text:match("^[,\n]", stop), "a stray character in CSV") == "\n" then
      lines[#lines + 1], fields = fields, {}
    end
  end
  local header, rows = table.remove(lines, 1), {}
  for i, line in ipairs(lines) do
    assert(#line == #header, "a line of another length")
    rows[i] = {}
    for column, name in ipairs(header) do
      rows[i][name] = line[column]
    end
  end
  return rows
end

local function xml_text(raw)
  assert(not raw:gsub("&#%d+;", ""):find("[&<]"), "unescaped XML: " .. raw)
  return (raw:gsub("&#(%d+);", function(code)
    return utf8.char(tonumber(code))
  end))
end

-- Returns the root: { tag =, text =, attributes = {...}, children... }.
function formats.xml(text)
  check_utf8(text)
  assert(not text:find("[\0-\8\11\12\14-\31]"), "a control character in XML")
  local stack, body = { {} }, assert(text:match("^<%?xml[^>]*%?>(.*)"))
  for before, slash, tag, rest in body:gmatch("([^<]*)<(/?)([%w_]*)([^>]*)>") do
    local parent = stack[#stack]
    parent.text = xml_text(before)
    if slash == "/" then
      assert(table.remove(stack).tag == tag and rest == "", "</" .. tag .. "> closes nothing")
    else
      local element = { tag = tag, attributes = {} }
      rest = rest:gsub(' (%w+)="([^"]*)"', function(name, value)
        element.attributes[name] = xml_text(value)
        return ""
      end)
      assert(rest == "" or rest == "/", "a bad attribute in " .. tag)
      parent[#parent + 1] = element
      stack[#stack + 1] = rest == "" and element or nil
    end
  end
  assert(#stack == 1 and #stack[1] == 1, "not one root")
  return stack[1][1]
end

-- Returns the contents of a tar archive's files, by name.
function formats.tar(bytes)
  local files, at = {}, 1
  while assert(bytes:byte(at + 1023), "the archive has no end") and bytes:byte(at) ~= 0 do
    assert(bytes:sub(at + 257, at + 261) == "ustar")
    local size = tonumber(bytes:match("^%d+", at + 124), 8)
    files[string.unpack("z", bytes, at)] = bytes:sub(at + 512, at + 511 + size)
    at = at + 512 + (size + 511) // 512 * 512
  end
  return files
end

local function each(element, tag, visit, ...)
  for _, child in ipairs(element) do
    if child.tag == tag then visit(child, ...) end
  end
end

local function first(element, tag)
  for _, child in ipairs(element) do
    if child.tag == tag then return child end
  end
end

-- Reads a .cubex file. Returns its values that are not 0, by "metric callpath process thread", and
-- its anchor.
function formats.cubex(bytes)
  local files, names, paths, places, values = formats.tar(bytes), {}, {}, {}, {}
  local anchor = formats.xml(files["anchor.xml"])
  each(first(anchor, "program"), "region", function(region)
    names[region.attributes.id] = first(region, "name").text
  end)
  local function add_path(cnode, above)
    local path = above .. names[cnode.attributes.calleeId]
    paths[#paths + 1] = path
    assert(tonumber(cnode.attributes.id) == #paths - 1)
    each(cnode, "cnode", add_path, path .. "/")
  end
  each(first(anchor, "program"), "cnode", add_path, "")
  local function add_places(node)
    each(node, "systemtreenode", add_places)
    each(node, "locationgroup", function(group)
      each(group, "location", function(location)
        places[#places + 1] = first(group, "rank").text .. " " .. first(location, "rank").text
        assert(tonumber(location.attributes.Id) == #places - 1)
      end)
    end)
  end
  add_places(first(anchor, "system"))
  local function add_values(metric)
    each(metric, "metric", add_values)
    local index, data =
      files[metric.attributes.id .. ".index"], files[metric.attributes.id .. ".data"]
    if not index then return end
    local magic, one, _, _, count, at = string.unpack("=c11 I4 I2 I1 I4", index)
    assert(magic == "CUBEX.INDEX" and one == 1 and data:sub(1, 10) == "CUBEX.DATA")
    assert(#index == at - 1 + 4 * count and #data == 10 + 8 * count * #places)
    for row = 0, count - 1 do
      local start = first(metric, "uniq_name").text
        .. " "
        .. paths[string.unpack("=I4", index, at + 4 * row) + 1]
      for column, place in ipairs(places) do
        local value = string.unpack("=d", data, 11 + 8 * (row * #places + column - 1))
        values[start .. " " .. place] = value ~= 0 and value or nil
      end
    end
  end
  each(first(anchor, "metrics"), "metric", add_values)
  return values, anchor
end

return formats
