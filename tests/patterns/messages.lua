local H = require "harness"

return {
  {
    "a receive waits from its Enter until the send's",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("main", 0, 50):send(30, 35, { to = 1, bytes = 100 })
      run:rank(1):call("main", 0, 50):recv(10, 40, { from = 0 })
    end,
    metrics = {
      mpi_latesender = { ["1 main/MPI_Recv"] = 20 },
      mpi_cls_count = 1,
      mpi_latereceiver = 0,
      mpi_clr_count = 0,
      mpi_latesender_wo = 0,
      mpi_clswo_count = 0,
      comms_send = { ["0 main/MPI_Send"] = 1 },
      comms_recv = { ["1 main/MPI_Recv"] = 1 },
      comms_p2p = 2,
      comms = 2,
      syncs_send = 0,
      syncs_recv = 0,
      bytes_sent = 100,
      bytes_rcvd = 100,
      bytes_p2p = 200,
      bytes = 200,
      time = 100,
      execution = 100,
      visits = 4,
      comp = 65,
      mpi = 35,
      mpi_communication = 35,
      mpi_point2point = 35,
      -- The mean of 45 and 20 is 32.5.
      imbalance_above = { ["0 main"] = 12.5 },
      imbalance_below = { ["1 main"] = 12.5 },
      imbalance = 25,
    },
    findings = { mpi_latesender = 20, message_cost = 15 },
  },
  {
    "an empty message that is sent in time makes nobody wait",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):call("main", 0, 200):send(10, 12, { to = 1, bytes = 0 })
      run:rank(1):call("main", 0, 200):recv(12, 14, { from = 0, bytes = 0 })
    end,
    metrics = {
      mpi_latesender = 0,
      mpi_latereceiver = 0,
      mpi_cls_count = 0,
      syncs_send = 1,
      syncs_recv = 1,
      syncs_p2p = 2,
      syncs = 2,
      comms_send = 0,
      comms_recv = 0,
      bytes_sent = 0,
      bytes_rcvd = 0,
      imbalance_above = 0,
      imbalance_below = 0,
    },
    findings = { message_cost = 0 },
  },
  {
    "a Waitall counts only its longest wait, and none for a receiver beside it",
    trace = { ranks = 3 },
    build = function(run)
      run
        :rank(0)
        :recv(0, 1, { from = 1, request = 1 })
        :recv(1, 2, { from = 2, request = 2 })
        :send(2, 3, { to = 1, request = 3 })
        :wait(10, 50, { 1, 2, 3 })
      run:rank(1):send(20, 21, { to = 0 }):recv(45, 46, { from = 0 })
      run:rank(2):send(40, 41, { to = 0 })
    end,
    metrics = {
      mpi_latesender = { ["0 MPI_Waitall"] = 30 },
      mpi_cls_count = 1,
      mpi_latereceiver = 0,
    },
  },
  {
    "a send that lasts until its receive is posted waits for it",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):send(5, 30, { to = 1 })
      run:rank(1):recv(22, 31, { from = 0 })
    end,
    metrics = { mpi_latereceiver = { ["0 MPI_Send"] = 17 }, mpi_clr_count = 1, mpi_latesender = 0 },
  },
  {
    "an earlier message from the same sender makes a wait one of wrong order",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):send(0, 1, { to = 1, tag = 1 }):send(20, 21, { to = 1, tag = 2 })
      run:rank(1):recv(5, 22, { from = 0, tag = 2 }):recv(22, 23, { from = 0, tag = 1 })
    end,
    metrics = {
      mpi_latesender = 15,
      mpi_latesender_wo = 15,
      mpi_lswo_same = 15,
      mpi_lswo_different = 0,
      mpi_clswo_count = 1,
    },
    findings = { mpi_latesender = 15, mpi_latesender_wo = 0 },
    check = function(result)
      H.contains(result:findings()[1].text, "100.0% of it is Messages in Wrong Order")
    end,
  },
  {
    "so does one from another sender",
    trace = { ranks = 3 },
    build = function(run)
      run:rank(0):send(0, 1, { to = 2 })
      run:rank(1):send(12, 13, { to = 2 })
      run:rank(2):recv(5, 14, { from = 1 }):recv(14, 15, { from = 0 })
    end,
    metrics = { mpi_lswo_different = 7, mpi_lswo_same = 0 },
  },
  {
    "worker threads send, receive and join collectives like any other",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0, 1):send(9, 10, { to = 1 }):collective("MPI_Barrier", 20, 26)
      run:rank(1, 2):recv(2, 11, { from = 0 })
      run:rank(1):collective("MPI_Barrier", 25, 26)
    end,
    metrics = {
      mpi_latesender = { ["1.2 MPI_Recv"] = 7 },
      mpi_barrier_wait = { ["0.1 MPI_Barrier"] = 5 },
    },
  },
  {
    "a probe waits for the message that is received next",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):send(18, 19, { to = 1 })
      run:rank(1):call("MPI_Probe", 4, 20):recv(21, 22, { from = 0 })
    end,
    metrics = { mpi_probe_wait = { ["1 MPI_Probe"] = 14 }, mpi_latesender = 0 },
  },
  {
    "a probe that finds its message, and a test that succeeds, lose nothing",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):send(1, 2, { to = 1 }):send(12, 13, { to = 1 })
      run
        :rank(1)
        :call("MPI_Probe", 4, 5)
        :recv(5, 6, { from = 0 })
        :recv(7, 8, { from = 0, request = 1 })
        :wait(10, 14, { 1, call = "MPI_Test" })
    end,
    metrics = { mpi_probe_wait = 0, mpi_polling = 0, mpi_latesender = 0 },
    findings = { polling = 0 },
  },
  {
    "tests and immediate probes that find nothing are polling",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):send(9, 10, { to = 1 }):send(25, 26, { to = 1 })
      run
        :rank(1)
        :recv(0, 1, { from = 0, request = 1 })
        :wait(2, 4, { tested = { 1 } })
        :wait(5, 8, { tested = { 1 } })
        :wait(10, 17, { 1, call = "MPI_Test" })
        :call("MPI_Iprobe", 20, 24)
        :call("MPI_Iprobe", 27, 28)
        :recv(28, 29, { from = 0 })
    end,
    metrics = {
      mpi_polling = { ["1 MPI_Test"] = 5, ["1 MPI_Iprobe"] = 4 },
      mpi_probe_wait = 0,
      mpi_polling_wait = 5,
    },
    findings = { polling = 4 },
  },
  {
    "messages and waits are split by the distance between their ends",
    trace = { ranks = 4, nodes = { 0, 0, 1, 0 }, machines = { 0, 0, 0, 1 } },
    build = function(run)
      run
        :rank(0)
        :recv(0, 10, { from = 1 })
        :recv(10, 20, { from = 2 })
        :recv(20, 30, { from = 3 })
        :collective("MPI_Barrier", 40, 60)
      run:rank(1):send(1, 2, { to = 0, bytes = 1 }):collective("MPI_Barrier", 48, 60)
      run:rank(2):send(12, 13, { to = 0, bytes = 20 }):collective("MPI_Barrier", 50, 60)
      run:rank(3):send(24, 25, { to = 0, bytes = 300 }):collective("MPI_Barrier", 45, 60)
    end,
    metrics = {
      messages_by_distance = 3,
      messages_within_node = 1,
      messages_between_nodes = 1,
      messages_between_machines = 1,
      traffic_by_distance = 321,
      traffic_within_node = 1,
      traffic_between_nodes = 20,
      traffic_between_machines = 300,
      waits_by_distance = 24,
      waits_within_node = 1,
      waits_between_nodes = 2 + 10 + 2,
      waits_between_machines = 4 + 5,
    },
  },
  {
    "messages that stay on their node cross nothing",
    trace = { ranks = 3, nodes = { 0, 0, 1 }, machines = { 0, 0, 1 } },
    build = function(run)
      run:rank(0):recv(0, 10, { from = 1 })
      run:rank(1):send(4, 5, { to = 0 })
    end,
    metrics = {
      messages_between_nodes = 0,
      messages_between_machines = 0,
      traffic_between_nodes = 0,
      traffic_between_machines = 0,
      waits_between_nodes = 0,
      waits_between_machines = 0,
      waits_within_node = 4,
    },
  },
}
