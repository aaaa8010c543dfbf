from pathlib import Path
from typing import List, Optional, Tuple

from spack.package import (
    Executable,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    license,
    run_after,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage


class Selvage(CMakePackage, CudaPackage, ROCmPackage):
    """Halo exchange over MPI on the Kokkos Views that an application already has."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    test_requires_compiler = True

    version("main", branch="main")
    # A release goes here, as version("0.2.0", tag="v0.2.0", commit="<its 40 digits>").

    variant("mpi", default=True, description="Exchange between ranks")
    variant("kokkos-kernels", default=True, description="Build the distributed algebra")
    variant("hdf5", default=True, description="Build checkpoints and files for ParaView")
    variant("shared", default=True, description="Build shared libraries")
    variant("tools", default=True, description="Build selvage-halo and selvage-info")
    variant("tests", default=False, description="Build the tests")

    depends_on("c", type="build", when="+hdf5")
    depends_on("cxx", type="build")
    depends_on("cmake@3.23:", type="build")
    depends_on("kokkos@4.5:")
    depends_on("mpi", when="+mpi")
    depends_on("kokkos-kernels@4.5:", when="+kokkos-kernels")
    depends_on("hdf5@1.10.7: +mpi", when="+hdf5+mpi")
    depends_on("hdf5@1.10.7: ~mpi", when="+hdf5~mpi")
    depends_on("cli11@2.1:", when="+tools", type="build")
    depends_on("nlohmann-json@3.9:", when="+tools", type="build")
    depends_on("googletest@1.12: +gmock", when="+tests", type="build")

    # A shared library can take in a static Kokkos only if that is position independent.
    conflicts("^kokkos~shared~pic", when="+shared")

    depends_on("kokkos~cuda", when="~cuda")
    depends_on("kokkos~rocm", when="~rocm")
    depends_on("kokkos+wrapper", when="+cuda")
    conflicts("+cuda", when="cuda_arch=none", msg="say which GPU, as in cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="say which GPU, as in amdgpu_target=gfx90a")
    conflicts("+cuda", when="+rocm", msg="Kokkos has one GPU backend at a time")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(
            f"kokkos-kernels+cuda cuda_arch={arch}", when=f"+kokkos-kernels+cuda cuda_arch={arch}"
        )
    for arch in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos+rocm amdgpu_target={arch}", when=f"+rocm amdgpu_target={arch}")

    # Cray MPICH finds its GTL library by its own variants.
    depends_on("cray-mpich+cuda", when="+cuda ^[virtuals=mpi] cray-mpich")
    depends_on("cray-mpich+rocm", when="+rocm ^[virtuals=mpi] cray-mpich")

    def flag_handler(
        self, name: str, flags: List[str]
    ) -> Tuple[Optional[List[str]], None, Optional[List[str]]]:
        """Cray MPICH reads device memory only in a program that is linked to its GTL library."""
        on_gpu = self.spec.satisfies("+cuda") or self.spec.satisfies("+rocm")
        if on_gpu and self.spec.satisfies("+mpi ^[virtuals=mpi] cray-mpich"):
            # Through CMake, since Spack does not wrap hipcc.
            return None, None, flags + self["cray-mpich"].gtl_lib.get(name, [])
        return flags, None, None

    def toolchain_args(self) -> List[str]:
        """What Selvage and a project that uses it must have in common."""
        args = [self.define("Kokkos_ROOT", self.spec["kokkos"].prefix)]
        if self.spec.satisfies("+kokkos-kernels"):
            args.append(self.define("KokkosKernels_ROOT", self.spec["kokkos-kernels"].prefix))
        if self.spec.satisfies("+hdf5"):
            args.append(self.define("HDF5_ROOT", self.spec["hdf5"].prefix))
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        if self.spec.satisfies("+cuda"):
            args.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        if self.spec.satisfies("+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return args

    def cmake_args(self) -> List[str]:
        return [
            *self.toolchain_args(),
            self.define_from_variant("Selvage_ENABLE_MPI", "mpi"),
            self.define_from_variant("Selvage_ENABLE_KOKKOS_KERNELS", "kokkos-kernels"),
            self.define_from_variant("Selvage_ENABLE_HDF5", "hdf5"),
            self.define_from_variant("Selvage_ENABLE_TOOLS", "tools"),
            self.define_from_variant("Selvage_ENABLE_TESTS", "tests"),
            self.define_from_variant("Selvage_ENABLE_EXAMPLES", "tests"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]

    @run_after("install")
    def keep_smoke_test(self) -> None:
        cache_extra_test_sources(self, ["tests/package"])

    def test_halo_fill(self) -> None:
        """build and run an outside project that fills a halo"""
        projects = Path(self.test_suite.current_test_cache_dir, "tests", "package")
        build = str(projects / "build")
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        root = self.define("Selvage_ROOT", self.prefix)
        cmake("-S", str(projects / "installed"), "-B", build, root, *self.toolchain_args())
        cmake("--build", build)
        Executable(f"{build}/app")()
