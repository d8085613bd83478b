local H = require "harness"

return {
  {
    "file I/O is counted by call path and by file",
    set = { ["small_file_io.count"] = 2 },
    build = function(run)
      run
        :rank(0)
        :call("main", 0, 100)
        :io("open", 0, 1, { file = "log" })
        :io("write", 2, 5, { file = "log", bytes = 10 })
        :io("write", 6, 8, { file = "log", bytes = 30 })
        :io("read", 10, 30, { file = "mesh", bytes = 8000 })
    end,
    metrics = {
      io_time = 26,
      io_reads = 1,
      io_writes = { ["0 main/write"] = 2 },
      io_operations = 3,
      io_bytes_read = 8000,
      io_bytes_written = 40,
      io_bytes = 8040,
      io_small_operations = 2,
      io_small_time = 5,
      mpi_io_small_time = 0,
    },
    findings = { small_file_io = 5, file_io = 21, mpi_file_io = 0, small_mpi_file_io = 0 },
    check = function(result)
      local files = result.trace:files()
      H.equal(
        files[1],
        { file = "mesh", time = 20, operations = 1, read = 8000, written = 0, bandwidth = 400 }
      )
      H.equal(
        files[2],
        { file = "log", time = 5, operations = 2, read = 0, written = 40, bandwidth = 8 }
      )
      H.equal(#result.trace:files({ mode = "write" }), 1)
      H.contains(result:findings()[1].text, "The slowest file is mesh")
    end,
  },
  {
    "opening and flushing a file move nothing",
    build = function(run)
      run:rank(0):call("main", 0, 100):io("open", 0, 1):io("fflush", 2, 3)
    end,
    metrics = {
      io_reads = 0,
      io_writes = 0,
      io_bytes_read = 0,
      io_bytes_written = 0,
      io_small_operations = 0,
      io_small_time = 0,
    },
    findings = { file_io = 0, small_file_io = 0 },
  },
  {
    "a collective write waits for its last process, and its bytes can be uneven",
    trace = { ranks = 2 },
    set = { ["small_mpi_file_io.count"] = 1 },
    build = function(run)
      run
        :rank(0)
        :io("MPI_File_open", 0, 2)
        :io("MPI_File_write_all", 10, 30, { bytes = 100 })
        :io("MPI_File_read_all", 40, 45, { bytes = 50 })
        :io("MPI_File_write_at", 50, 53, { bytes = 8 })
      run
        :rank(1)
        :io("MPI_File_open", 0, 2)
        :io("MPI_File_write_all", 22, 30, { bytes = 500 })
        :io("MPI_File_read_all", 36, 45, { bytes = 50 })
        :io("MPI_File_read_at", 50, 56, { bytes = 5000 })
    end,
    metrics = {
      mpi_io_wait = { ["0 MPI_File_write_all"] = 12, ["1 MPI_File_read_all"] = 4 },
      mpi_io_imbalance = { ["1 MPI_File_write_all"] = 200 },
      mpi_io_collective = 42,
      mpi_io_individual = 9,
      mpi_io = 51,
      mpi_mgmt_file = 4,
      io_time = 0,
      mpi_io_small_time = 3,
      io_small_operations = 1,
      mpi_file_ops = 8,
      mpi_file_iops = 2,
      mpi_file_irops = 1,
      mpi_file_iwops = 1,
      mpi_file_cops = 6,
      mpi_file_crops = 2,
      mpi_file_cwops = 2,
    },
    findings = { mpi_io_wait = 16, small_mpi_file_io = 3, mpi_file_io = 51 - 16 - 3 },
  },
  {
    "an even collective write that does not synchronise loses nothing",
    trace = { ranks = 2 },
    build = function(run)
      run:rank(0):io("MPI_File_write_all", 0, 5)
      run:rank(1):io("MPI_File_write_all", 8, 12)
    end,
    metrics = { mpi_io_wait = 0, mpi_io_imbalance = 0 },
  },
}
