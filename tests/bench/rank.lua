-- Runs a command as one rank of an MPI job, and adds its CPU seconds and peak bytes to a file.
local _, measure, path, command = ...
local _, bytes, cpu = measure(command)
local file <close> = assert(io.open(path, "a"))
file:write(("%f %d\n"):format(cpu, bytes))
