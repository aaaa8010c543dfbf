# Sets `variable` to what goes before a program to run it on `ranks` ranks.
function(selvage_launcher variable ranks)
  set(launcher "")
  if(Selvage_ENABLE_MPI)
    set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  endif()
  set(${variable} "${launcher}" PARENT_SCOPE)
endfunction()

# Tests run more ranks than a machine may have cores, so nothing is bound and nothing spins.
set(Selvage_TEST_ENVIRONMENT
  OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none)

# Open MPI refuses root, which is who builds in most containers.
execute_process(COMMAND id -u OUTPUT_VARIABLE user_id OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(user_id STREQUAL "0")
  list(APPEND Selvage_TEST_ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endif()

# selvage_add_test(NAME COMMAND ... [PROPERTIES ...])
function(selvage_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;PROPERTIES")
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${Selvage_TEST_ENVIRONMENT}" TIMEOUT 600 ${arg_PROPERTIES})
endfunction()

# Adds the test <name>.np<N> for each N of RANKS. A build without MPI has only N = 1.
function(selvage_add_parallel_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "RANKS;COMMAND;PROPERTIES")
  list(POP_FRONT arg_COMMAND target)
  if(NOT Selvage_ENABLE_MPI)
    list(FILTER arg_RANKS INCLUDE REGEX "^1$")
  endif()
  foreach(ranks IN LISTS arg_RANKS)
    selvage_launcher(launcher ${ranks})
    selvage_add_test(${name}.np${ranks}
      COMMAND ${launcher} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${arg_COMMAND}
      PROPERTIES PROCESSORS ${ranks} ${arg_PROPERTIES})
  endforeach()
endfunction()
