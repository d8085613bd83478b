# earl-mpi, which is built where MPICC is found. `make MPICC=` leaves it out.
MPICC ?= mpicc
HAS_MPI := $(if $(MPICC),$(shell command -v $(MPICC)))
MPI_OBJECTS := $(call objects,src/cli/mpi/*.c)

ifneq ($(HAS_MPI),)
all test-programs: $(BUILD)/earl-mpi
else ifneq ($(MPICC),)
LEFT_OUT += 'earl-mpi is left out: it needs $(MPICC) on PATH.'
endif

$(MPI_OBJECTS) $(BUILD)/earl-mpi: private override CC = $(MPICC)

$(BUILD)/earl-mpi: $(MPI_OBJECTS) $(filter-out %/cli/main.o,$(CLI_OBJECTS)) $(LIBRARIES)
	$(LINK) -rdynamic $(CLI_LIBS)
