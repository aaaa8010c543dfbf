selvage_require(GTest Selvage_ENABLE_TESTS CONFIG)

set(is_host_compiler OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  set(is_host_compiler ON)
endif()

add_library(selvage_test_support OBJECT support/activity.cpp support/main.cpp support/mock_spaces.cpp)
target_include_directories(selvage_test_support PUBLIC . ../tools ../comm/src)
target_link_libraries(selvage_test_support PUBLIC Selvage::selvage GTest::gmock)
# The references are compared bit for bit, and icpx would rearrange their arithmetic.
target_compile_options(selvage_test_support PUBLIC $<$<CXX_COMPILER_ID:IntelLLVM>:-fno-fast-math>)
if(Selvage_ENABLE_MPI)
  target_sources(selvage_test_support PRIVATE support/mpi_calls.cpp)
endif()

# Reading Kokkos's and GoogleTest's headers is most of a small file's time, so they are read once,
# and a program's files are compiled together.
set_target_properties(selvage_test_support PROPERTIES UNITY_BUILD ON)
if(is_host_compiler)
  target_precompile_headers(selvage_test_support PRIVATE support/precompiled.hpp)
endif()

function(selvage_add_test_executable name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(is_host_compiler)
    target_precompile_headers(${name} REUSE_FROM selvage_test_support)
  endif()
endfunction()

# Builds the files of some FOLDERS as test_<name>, and runs it on each number of RANKS.
function(selvage_add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;RANKS")
  list(TRANSFORM arg_FOLDERS APPEND /*_test.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  selvage_add_test_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE selvage_test_support)
  selvage_add_parallel_test(${name} RANKS ${arg_RANKS}
                            COMMAND test_${name} --gtest_filter=-ReferenceData.*:Heavy.*:Scale.*)
endfunction()

# For a run of one test, or of tests that all need the same thing.
set(may_be_skipped SKIP_REGULAR_EXPRESSION "\\[  PASSED  \\] 0 tests.*SKIPPED")

selvage_add_test_program(exchanges RANKS 1 2 3 4
                         FOLDERS comm/halo comm/exchange comm/redistribution comm/runtime)
selvage_add_test_program(edges RANKS 1 2 3 4 FOLDERS comm/edges)
selvage_add_test_program(levels RANKS 1 2 3 4 FOLDERS comm/levels)
selvage_add_test_program(particles RANKS 1 2 3 4 FOLDERS comm/particles)
selvage_add_test_program(comm RANKS 1 2 3 4 FOLDERS comm/transport comm/pattern comm/setup)
selvage_add_test_program(indices RANKS 1 2 3 4 FOLDERS comm/index comm/lattice)
selvage_add_test_program(core RANKS 1 FOLDERS core)
selvage_add_test_program(containers RANKS 1 FOLDERS containers)
selvage_add_test_program(threads RANKS 1 2 FOLDERS threads)
selvage_add_test_program(manual RANKS 1 3 FOLDERS manual)

selvage_add_parallel_test(scale RANKS 1 COMMAND test_comm --gtest_filter=Scale.* PROPERTIES LABELS large)
selvage_add_parallel_test(heavy.many_cells RANKS 1 COMMAND test_core --gtest_filter=Heavy.* PROPERTIES LABELS large)
selvage_add_parallel_test(heavy.many_boxes RANKS 2 3 COMMAND test_comm --gtest_filter=Heavy.* PROPERTIES LABELS large)
selvage_add_parallel_test(random_options RANKS 8 COMMAND test_exchanges --gtest_filter=RandomOptions*)
selvage_add_parallel_test(owners RANKS 7 COMMAND test_indices --gtest_filter=Owners.*)
selvage_add_parallel_test(heavy.particle_soak RANKS 3 COMMAND test_particles --gtest_filter=Heavy.*Soak*
                          PROPERTIES LABELS large ENVIRONMENT_MODIFICATION SELVAGE_SHARED_RANKS=set:2)
foreach(case IN ITEMS many_halos:exchanges:ManyHalos* long_message:exchanges:AMessageMayBeOver2GiB
                      long_parcel:particles:*Over2GiB*)
  string(REPLACE ":" ";" case "${case}")
  list(POP_FRONT case name program filter)
  # Huge pages save most of the time that it takes to touch gigabytes.
  selvage_add_parallel_test(heavy.${name} RANKS 2 COMMAND test_${program} --gtest_filter=Heavy.${filter}
    PROPERTIES LABELS large ${may_be_skipped} ENVIRONMENT_MODIFICATION GLIBC_TUNABLES=set:glibc.malloc.hugetlb=1)
endforeach()

if(is_host_compiler)
  add_library(does_not_compile OBJECT EXCLUDE_FROM_ALL misuse/does_not_compile.cpp)
  target_link_libraries(does_not_compile PRIVATE Selvage::comm)
  set_target_properties(does_not_compile PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  selvage_add_test(compiler_messages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/misuse/messages_test.sh"
    "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target does_not_compile PROPERTIES LABELS large)
endif()

# The tests above go through shared memory. Here they go by MPI alone, and by both at once.
if(Selvage_ENABLE_MPI)
  foreach(name IN ITEMS comm exchanges indices)
    set(command test_${name} --gtest_filter=-Heavy.*:Scale.*)
    selvage_add_parallel_test(${name}.messages RANKS 2 COMMAND ${command}
                              PROPERTIES ENVIRONMENT_MODIFICATION SELVAGE_SHARED_MIB=set:0)
    selvage_add_parallel_test(${name}.mixed RANKS 3 COMMAND ${command}
                              PROPERTIES ENVIRONMENT_MODIFICATION SELVAGE_SHARED_RANKS=set:2)
  endforeach()
  set_property(TEST edges.np2 levels.np2 APPEND PROPERTY ENVIRONMENT_MODIFICATION SELVAGE_SHARED_MIB=set:0)
  set_property(TEST edges.np4 levels.np4 particles.np4 APPEND PROPERTY ENVIRONMENT_MODIFICATION SELVAGE_SHARED_RANKS=set:2)
endif()

if(Selvage_ENABLE_KOKKOS_KERNELS)
  selvage_add_test_program(algebra RANKS 1 2 3 4 FOLDERS algebra)
  target_sources(test_algebra PRIVATE ../examples/cg/matrix_market.cpp)
  target_include_directories(test_algebra PRIVATE ../examples)
  target_compile_definitions(test_algebra PRIVATE SELVAGE_REFERENCE_DATA="${Selvage_REFERENCE_DATA}")
  # Only so that clang-tidy sees them. The install lane builds and runs them.
  add_library(outside_programs OBJECT EXCLUDE_FROM_ALL package/algebra.cpp package/comm.cpp package/core.cpp
              $<$<BOOL:${Selvage_ENABLE_HDF5}>:package/io.cpp>)
  target_link_libraries(outside_programs PRIVATE Selvage::selvage)
  set_target_properties(outside_programs PROPERTIES UNITY_BUILD OFF)
  selvage_add_parallel_test(algebra.reference_data RANKS 1 2 3 4
    COMMAND test_algebra --gtest_filter=ReferenceData.* PROPERTIES ${may_be_skipped})
endif()

if(Selvage_ENABLE_HDF5)
  selvage_add_test_program(io RANKS 1 4 FOLDERS io)
  target_link_libraries(test_io PRIVATE HDF5::HDF5)
  target_include_directories(test_io PRIVATE ../io/src)
  target_compile_definitions(test_io PRIVATE SELVAGE_IO_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/io/fixtures")
  selvage_add_parallel_test(heavy.large_files RANKS 2 COMMAND test_io --gtest_filter=Heavy.* PROPERTIES LABELS large)

  selvage_add_test_executable(vtk_samples vtk/samples.cpp)
  target_include_directories(vtk_samples PRIVATE . ../tools)
  target_link_libraries(vtk_samples PRIVATE Selvage::selvage GTest::gmock)
endif()

selvage_add_test_executable(test_lifetimes lifetimes/outlive_finalize.cpp support/mock_spaces.cpp)
target_include_directories(test_lifetimes PRIVATE . ../tools)
target_link_libraries(test_lifetimes PRIVATE Selvage::selvage GTest::gmock)
selvage_add_parallel_test(lifetimes RANKS 1 2 COMMAND test_lifetimes)

if(Selvage_ENABLE_TOOLS)
  selvage_add_test_program(selvage_halo RANKS 1 2 3 4 FOLDERS tools)
  target_link_libraries(test_selvage_halo PRIVATE selvage_tool)
  target_include_directories(test_selvage_halo PRIVATE ../benchmarks)
  target_compile_definitions(test_selvage_halo PRIVATE
    SELVAGE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tools/fixtures")
  selvage_add_parallel_test(reference_data RANKS 1 2 3 4
    COMMAND test_selvage_halo --gtest_filter=ReferenceData.*:-*OnHierarchies
    PROPERTIES LABELS large ${may_be_skipped})
  selvage_add_parallel_test(reference_data.levels RANKS 1 2 3 4
    COMMAND test_selvage_halo --gtest_filter=ReferenceData.*OnHierarchies
    PROPERTIES LABELS large ${may_be_skipped})

  selvage_add_parallel_test(heavy.gpu_lanes RANKS 1 2 COMMAND test_selvage_halo --gtest_filter=Scale.*
    PROPERTIES LABELS large ${may_be_skipped})

  selvage_add_parallel_test(selvage_info RANKS 1 2 COMMAND selvage-info
    PROPERTIES PASS_REGULAR_EXPRESSION "devices in use: [12].*Rank 0 .*MiB free.*Buffers")

  set(full_output "${CMAKE_CURRENT_SOURCE_DIR}/tools/full_output_test.sh")
  selvage_add_test(selvage_halo.full_output COMMAND "${full_output}" $<TARGET_FILE:selvage-halo> --grid 8)
  selvage_add_test(selvage_info.full_output COMMAND "${full_output}" $<TARGET_FILE:selvage-info>)

  selvage_launcher(launcher 2)
  selvage_add_test(selvage_halo.command COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/tools/command_test.sh" ${launcher} $<TARGET_FILE:selvage-halo>)
  if(Selvage_ENABLE_HDF5)
    selvage_launcher(launcher RANKS)
    selvage_add_test(selvage_halo.files COMMAND
      "${CMAKE_CURRENT_SOURCE_DIR}/tools/files_test.sh" ${launcher} $<TARGET_FILE:selvage-halo>)
  endif()
endif()

if(Selvage_ENABLE_FUZZER)
  add_executable(fuzz_box_file fuzz/box_file.cpp ../tools/selvage_halo/box_file.cpp
    ../tools/selvage_halo/plotfile.cpp)
  target_include_directories(fuzz_box_file PRIVATE ../tools ../core/include ../containers/include)
  target_link_libraries(fuzz_box_file PRIVATE Kokkos::kokkos)
  add_executable(fuzz_matrix_market fuzz/matrix_market.cpp ../examples/cg/matrix_market.cpp)
  target_include_directories(fuzz_matrix_market PRIVATE ../examples)
  set(fuzzing -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  foreach(target IN ITEMS fuzz_box_file fuzz_matrix_market)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_options(${target} PRIVATE ${fuzzing})
    target_link_options(${target} PRIVATE ${fuzzing})
  endforeach()
endif()

if(Selvage_ENABLE_EXAMPLES AND Selvage_ENABLE_MPI)
  selvage_launcher(launcher RANKS)
  selvage_add_test(example.heat COMMAND
    "${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh" ${launcher} $<TARGET_FILE:heat> 25 40)

  foreach(name IN ITEMS multigrid sphere tree)
    selvage_add_test(example.${name} COMMAND
      "${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh" ${launcher} $<TARGET_FILE:${name}>)
  endforeach()
  selvage_launcher(on_two_ranks 2)
  foreach(step IN ITEMS fill walls overlap boxes)
    selvage_add_test(example.tutorial.${step} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/printed_test.sh"
      "${PROJECT_SOURCE_DIR}/examples/tutorial/${step}.txt" ${on_two_ranks} $<TARGET_FILE:tutorial_${step}>)
  endforeach()
  if(TARGET melt)
    selvage_add_test(example.advection
      COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/same_output_test.sh" ${launcher} $<TARGET_FILE:advection> 32)
    foreach(name IN ITEMS advection melt)
      selvage_add_test(example.${name}.restart
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/io/restart_test.sh" ${name} ${launcher} $<TARGET_FILE:${name}>)
    endforeach()
    foreach(ranks RANGE 1 4)
      selvage_launcher(on_ranks ${ranks})
      selvage_add_test(example.melt.np${ranks} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/printed_test.sh"
        "${PROJECT_SOURCE_DIR}/examples/melt/melt.txt" ${on_ranks} $<TARGET_FILE:melt> PROPERTIES PROCESSORS ${ranks})
    endforeach()
    # LAMMPS gives these figures too. The cutoff is longer than the domain.
    selvage_add_parallel_test(example.melt.small RANKS 2 COMMAND melt --cells 1 --seed 5 --json PROPERTIES
      PASS_REGULAR_EXPRESSION "\"temperature\":0.8936505.*\"pair_energy\":-6.170982.*\"total_energy\":-5.165625.*\"pressure\":-2.313401")
  endif()
  selvage_add_parallel_test(example.porting RANKS 1 3 8 COMMAND porting)
  selvage_add_parallel_test(example.pic RANKS 1 3 COMMAND pic)
  selvage_add_parallel_test(example.particles RANKS 1 3 COMMAND particles)
  selvage_add_parallel_test(example.lattice RANKS 1 2 3 5 COMMAND lattice 6 8)

  if(Selvage_ENABLE_KOKKOS_KERNELS)
    selvage_launcher(launcher 2)
    selvage_add_test(algebra.cg.command COMMAND
      "${CMAKE_CURRENT_SOURCE_DIR}/algebra/cg_test.sh" ${launcher} $<TARGET_FILE:cg>)
    foreach(matrix IN ITEMS 1138_bus bcsstk13)
      set(file "${Selvage_REFERENCE_DATA}/matrices/${matrix}.mtx")
      selvage_add_parallel_test(algebra.cg.${matrix} RANKS 1 2 3 4 COMMAND cg "${file}"
                                PROPERTIES SKIP_REGULAR_EXPRESSION "cannot be read")
    endforeach()
  endif()
endif()

function(selvage_label_tests label pattern)
  get_directory_property(tests TESTS)
  list(FILTER tests INCLUDE REGEX "${pattern}")
  set_property(TEST ${tests} APPEND PROPERTY LABELS ${label})
endfunction()

selvage_label_tests(algebra "^algebra")
selvage_label_tests(one_rank "\\.np1$|full_output")
# What a plain scripts/test leaves to the lanes.
selvage_label_tests(slow "^(heavy|(exchanges|indices).np4|(edges|levels).np[24]|particles.np[34])|messages.np|mixed.np")
selvage_label_tests(slow "^(reference_data.(np[124]|levels)|example.(advection|melt|tree))")

# What the other tests run, which leaves out the examples that take longest to compile.
add_custom_target(quick_programs)
foreach(folder IN ITEMS tests tools examples)
  if(folder STREQUAL "examples" AND NOT Selvage_ENABLE_EXAMPLES)
    continue()
  endif()
  get_directory_property(targets DIRECTORY "${PROJECT_SOURCE_DIR}/${folder}" BUILDSYSTEM_TARGETS)
  list(FILTER targets EXCLUDE REGEX "^(advection|melt|tree|vtk_samples|own_example|does_not_compile|outside_programs|quick_programs)$")
  if(targets)
    add_dependencies(quick_programs ${targets})
  endif()
endforeach()

selvage_add_test(docs.snippets COMMAND "${CMAKE_COMMAND}" "-Droot=${PROJECT_SOURCE_DIR}"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.cmake")
