-- Who keeps whom waiting for messages?

local waits = trace:waits({ pattern = "mpi_latesender" })
for row in waits:by("cause.process", "process"):sum("duration"):top(5):each() do
  local line = "process %d keeps process %d waiting for %.3f s"
  print(line:format(row["cause.process"], row.process, row.sum))
end
