-- What the patterns on file I/O share.

local M = {}

---The transfers that a program asks for, as a filter for their first records. A handle with a parent
---is the lower layer of another, as POSIX is below MPI, and would count the same bytes again.
---@param mode? "read"|"write"
---@return table
function M.operations(mode)
  return {
    mode = mode or { "read", "write" },
    ["completion.kind"] = "io_operation_complete",
    ["completion.bytes"] = { min = 0 },
    except = { ["handle.parent"] = true },
  }
end

return M
