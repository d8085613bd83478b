-- The fixtures against Scalasca's figures, row by row.
local H = require "harness"

-- Metrics that a reference has, but that earl leaves out or defines otherwise: doc/metrics.md.
local unlike = {
  ["*"] = {
    "^omp_limited_parallelism",
    "_impact",
    "_path_activities$",
    "_partition_imbalance$",
    "^imbalance_%a+_",
  },
  pthreads = { "^imbalance", "^critical_path" },
  rma = { "^bytes$", "^critical_path", "^delay" },
}

local function is_unlike(fixture, metric)
  for _, patterns in ipairs({ unlike["*"], unlike[fixture] }) do
    for _, pattern in ipairs(patterns) do
      if metric:find(pattern) then return true end
    end
  end
end

-- The values of a CSV by metric, and then by call path and location.
local function by_metric(text)
  local metrics = {}
  for metric, place, value in text:gmatch("\n([^,]+),([^\n]+),([^,\r\n]+)") do
    metrics[metric] = metrics[metric] or {}
    metrics[metric][place] = (metrics[metric][place] or 0) + tonumber(value)
  end
  return metrics
end

-- The references that each fixture must have: tests/fixtures/README.md.
local uncorrected = { blocking = true, fileio = true, openmp = true, pthreads = true, rma = true }
local beyond_scalasca = { ["eztrace-mixed"] = true, ["openmp-teams"] = true, tasks = true }

local function reference(fixture, name)
  local text, problem, status = H.shell(("gzip -dc %s/%s.csv.gz"):format(H.fixture(fixture), name))
  H.equal(status, 0, problem)
  local metrics = by_metric(text)
  assert(next(metrics), name .. " has no rows")
  return metrics
end

local function compare(metric, found, expected)
  for _, side in ipairs({ found, expected }) do
    for place in pairs(side) do
      local a, b = found[place] or 0, expected[place] or 0
      assert(
        math.abs(a - b) <= 1e-9 + 1e-6 * math.abs(b),
        ("%s at %s: %s, expected %s"):format(metric, place, a, b)
      )
    end
  end
end

for _, fixture in ipairs(H.fixtures) do
  if not beyond_scalasca[fixture] then
    H.test(fixture .. " has Scalasca's figures", function()
      local expected = reference(fixture, "scalasca")
      for metric, values in pairs(uncorrected[fixture] and {} or reference(fixture, "corrected")) do
        expected[metric] = values
      end
      local csv = H.output("analyze", H.fixture(fixture), "--format", "csv", "--causes", "scalasca")
      local found = by_metric(csv)
      for metric, values in pairs(expected) do
        if not is_unlike(fixture, metric) then compare(metric, found[metric] or {}, values) end
      end
    end)
  end
end
