-- Which receives are tested three times or more before they complete?

local test = { name = "test", before = "root", where = { kind = "mpi_request_test" } }
test.same, test.times, test.without = "request_id", { min = 3 }, { kind = "mpi_irecv_request" }
local polled = earl.compound { name = "polled", root = "mpi_irecv", parts = { test } }
local figures = { "count()", tests = "sum(test_times)", spent = "sum(time - test_last.time)" }
print(trace:compounds(polled):by("process"):agg(figures))
