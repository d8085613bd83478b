-- A row for each location, and what it mostly does in each stretch of time.

local Svg = require "earl.plot.svg"
local axis = require "earl.plot.axis"
local cell = require "earl.display.cell"
local core = require "earl.core"
local format = require "earl.display.format"
local native = require "earl.native.picture"

---@class earl.TimelineChart
---@field title string
---@field owner earl.Trace|earl.Result
---@field locations integer[]
---@field from number
---@field to number
---@field by "activity"|"region"
---@field has_waits boolean

---One way to fill a bin. Its glyph alone tells it from the others.
---@class earl.Ink
---@field name string
---@field glyph string
---@field color string
---@field fill string

local timeline = {}

---@type table<string, earl.Ink>
local INKS = {
  compute = { name = "computing", glyph = "█", color = "38;5;32", fill = "#0072b2" },
  mpi = { name = "MPI", glyph = "▒", color = "38;5;214", fill = "#e69f00" },
  network = { name = "communication", glyph = "░", color = "38;5;214", fill = "#e69f00" },
  threads = { name = "thread runtime", glyph = "≈", color = "38;5;36", fill = "#009e73" },
  io = { name = "I/O", glyph = "#", color = "38;5;175", fill = "#cc79a7" },
  device = { name = "device", glyph = "▓", color = "38;5;117", fill = "#56b4e9" },
  waiting = { name = "waiting", glyph = "·", color = "1;38;5;231;48;5;124", fill = "#b2182b" },
  other = { name = "other", glyph = "-", color = "38;5;245", fill = "#bbbbbb" },
}
local ACTIVITIES = { "compute", "mpi", "network", "threads", "io", "device", "waiting" }

local REGION_COLORS = {
  { "32", "#0072b2" },
  { "214", "#e69f00" },
  { "36", "#009e73" },
  { "175", "#cc79a7" },
  { "117", "#56b4e9" },
  { "227", "#f0e442" },
  { "97", "#6a51a3" },
  { "137", "#8c6d31" },
}

---Returns what a bin mostly holds: an activity, "waiting", a region's name in a table, or nothing.
---@param chart earl.TimelineChart
---@param bin earl.native.Bin
---@return string?
local function content(chart, bin)
  if bin.activity == "none" then return nil end
  if bin.waiting > bin.busy / 2 then return "waiting" end
  local callpath = bin.callpath and core.object(chart.owner, "callpath", bin.callpath)
  if chart.by == "activity" then
    return bin.activity == "mpi" and callpath and callpath.runtime ~= "mpi" and "network"
      or bin.activity
  end
  return callpath and "=" .. callpath.name or "other"
end

---Gives a letter to each of the regions that fill the most bins.
---@param counts table<string, integer>
---@return table<string, earl.Ink> inks
---@return earl.Ink[] legend
local function region_inks(counts)
  local names, inks, legend = {}, { waiting = INKS.waiting }, {}
  for name in pairs(counts) do
    names[#names + 1] = name:find("^=") and name or nil
  end
  table.sort(names, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and a < b
  end)
  for i = 1, math.min(#names, #REGION_COLORS) do
    legend[i] = {
      name = format.clean(names[i]:sub(2)),
      glyph = string.char(("a"):byte() + i - 1),
      color = "38;5;16;48;5;" .. REGION_COLORS[i][1],
      fill = REGION_COLORS[i][2],
    }
    inks[names[i]] = legend[i]
  end
  if #names > #legend or counts.other then legend[#legend + 1] = INKS.other end
  legend[#legend + 1] = counts.waiting and INKS.waiting or nil
  return inks, legend
end

---@param counts table<string, integer>
---@return table<string, earl.Ink> inks
---@return earl.Ink[] legend
local function activity_inks(counts)
  local legend = {}
  for _, name in ipairs(ACTIVITIES) do
    legend[#legend + 1] = counts[name] and INKS[name] or nil
  end
  return INKS, legend
end

---@param chart earl.TimelineChart
---@param rows integer
---@return string[]
local function labels_of(chart, rows)
  local labels, count = {}, #chart.locations
  for row = 1, rows do
    local first =
      core.object(chart.owner, "location", chart.locations[(row - 1) * count // rows + 1])
    local last = core.object(chart.owner, "location", chart.locations[row * count // rows])
    if first == last then
      labels[row] = cell.text(first)
    elseif first.process == last.process then
      labels[row] = ("%s threads %d–%d"):format(first.process_label, first.thread, last.thread)
    else
      local low = core.object(chart.owner, "process", first.process).rank
      local high = core.object(chart.owner, "process", last.process).rank
      labels[row] = low and high and ("ranks %d–%d"):format(low, high)
        or ("processes %d–%d"):format(first.process, last.process)
    end
  end
  return labels
end

---@class earl.TimelineRow
---@field [integer] earl.Ink|false
---@field waiting number The share of the window.

---@param chart earl.TimelineChart
---@param rows integer
---@param columns integer
---@return earl.TimelineRow[] picture
---@return earl.Ink[] legend
---@return string[] remarks
local function measure(chart, rows, columns)
  local bins = native.bins(chart.owner, chart.from, chart.to, chart.locations, rows, columns)
  local contents, counts, picture = {}, {}, {}
  for i, bin in ipairs(bins) do
    contents[i] = content(chart, bin)
    if contents[i] then counts[contents[i]] = (counts[contents[i]] or 0) + 1 end
  end
  local inks, legend = (chart.by == "region" and region_inks or activity_inks)(counts)
  for i, bin in ipairs(bins) do
    local y = (i - 1) // columns + 1
    picture[y] = picture[y] or { waiting = 0 }
    table.insert(picture[y], contents[i] and (inks[contents[i]] or INKS.other) or false)
    picture[y].waiting = picture[y].waiting + bin.waiting / columns
  end
  local remarks = { ("A column is %s."):format(format.seconds((chart.to - chart.from) / columns)) }
  if rows < #chart.locations then
    remarks[2] = ("The rows merge %s; process = … picks some."):format(
      format.several(#chart.locations, "location")
    )
  end
  return picture, legend, remarks
end

---Iterates over the stretches of a row that have one ink: its first column, length and ink.
---@param row earl.TimelineRow
---@return fun(): integer?, integer?, earl.Ink|false|nil
local function runs(row)
  local column = 1
  return function()
    local first, ink = column, row[column]
    if ink == nil then return nil end
    while row[column] == ink do
      column = column + 1
    end
    return first, column - first, ink
  end
end

---Returns a number of rows within `most` that merges equally many locations in each, if it can.
---@param count integer
---@param most number
---@return integer
local function row_count(count, most)
  local limit = math.floor(math.min(count, most))
  for rows = limit, limit // 2 + 1, -1 do
    if count % rows == 0 then return rows end
  end
  return limit
end

---@param chart earl.TimelineChart
---@param screen earl.Screen
---@return string[] lines
---@return string[] remarks
function timeline.text(chart, screen)
  local labels = labels_of(chart, row_count(#chart.locations, math.min(screen.rows - 7, 64)))
  local indent = math.min(format.widest(labels), screen:width() // 3) + 2
  local columns = math.max(1, screen:width() - indent - (chart.has_waits and 5 or 1))
  local picture, legend, remarks = measure(chart, #labels, columns)
  local lines = {}
  for y, row in ipairs(picture) do
    local parts =
      { format.pad(format.cut(labels[y], indent - 2), indent - 2), screen:paint("faint", " │") }
    for _, length, ink in runs(row) do
      parts[#parts + 1] = ink and screen:paint(ink.color, ink.glyph:rep(length))
        or (" "):rep(length)
    end
    parts[#parts + 1] = chart.has_waits and ("%4.0f%%"):format(100 * row.waiting) or nil
    lines[y] = table.concat(parts):gsub(" +$", "")
  end
  lines[#lines + 1] =
    axis.ruler(axis.time_ticks(chart.from, chart.to, columns), columns, indent, screen)
  lines[#lines + 1] = legend[1] and axis.legend(legend, screen)
  if chart.has_waits then table.insert(remarks, 2, "At the right is the share spent waiting.") end
  return lines, remarks
end

---@param chart earl.TimelineChart
---@return string
function timeline.svg(chart)
  local labels = labels_of(chart, row_count(#chart.locations, 160))
  local svg, left, top = Svg.new(chart.title), Svg.margin(labels), 44
  local width, high = Svg.WIDTH - left - 60, math.min(22, 640 // #labels)
  local picture, legend, remarks = measure(chart, #labels, math.floor(width))
  for y, row in ipairs(picture) do
    local above = top + (y - 1) * high
    if (y - 1) % math.ceil(16 / high) == 0 then svg:label(left, above + high / 2, labels[y]) end
    for first, length, ink in runs(row) do
      if ink then
        svg:box(left + first - 1, above, length, high > 8 and high - 2 or high, ink.fill)
      end
    end
    if chart.has_waits and high >= 16 then
      svg:text(Svg.WIDTH - 16, above + high / 2, ("%.0f%%"):format(100 * row.waiting), "end")
    end
  end
  if chart.has_waits and high >= 16 then
    svg:text(Svg.WIDTH - 16, 32, "waiting", "end", Svg.FAINT)
  end
  local foot = top + high * #labels
  svg:ruler(left, foot, width, axis.time_ticks(chart.from, chart.to, width / Svg.CHARACTER / 1.5))
  return svg:finish(svg:legend(left, foot + 34, legend), remarks)
end

return timeline
