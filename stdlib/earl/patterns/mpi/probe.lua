-- A probe records no message, so `probed` is that of the receive which is posted next.

local classes = require "earl.classes"
local earl = require "earl"

return earl.pattern {
  name = "mpi_probe_wait",
  title = "Late Sender at Probe",
  parent = "mpi_point2point",
  description = "A probe waits because the message has not been sent yet.",
  advice = "Send earlier, or post a receive into a large enough buffer and do other work meanwhile.",
  on = "visit",
  where = {
    ["callpath.operation"] = classes.mpi("M?probe"),
    ["probed.send.enter.ticks"] = { above = "start_ticks", max = "stop_ticks" },
  },
  wait = {
    at = "enter",
    from = "start_ticks",
    to = "probed.send.enter.ticks",
    cause = "probed.send",
  },
  cause = { kind = "probe", family = "mpi", group = "delay_p2p", capped = true },
}
