"""read_test.py FOLDER: opens its files with VTK's own reader, and with h5py as the manual says."""

import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSet
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOHDF import vtkHDFReader

FOLDER = Path(sys.argv.pop(1))


def read(name: str) -> vtkDataObject:
    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)
    reader = vtkHDFReader()
    reader.SetFileName(str(FOLDER / f"{name}.vtkhdf"))
    reader.Update()
    assert complaints.GetOutput() == "", complaints.GetOutput()
    return reader.GetOutput()


def boxes_of(name: str) -> Iterator[tuple[int, vtkDataSet, np.ndarray]]:
    """Each box's level, its data, and where VTK puts its cells' centres."""
    hierarchy = read(name)
    for level in range(hierarchy.GetNumberOfLevels()):
        for index in range(hierarchy.GetNumberOfBlocks(level)):
            box = hierarchy.GetDataSetAsImageData(level, index)
            whole = box.NewInstance()
            whole.CopyStructure(box)
            whole.GetCellData().Initialize()
            centres = vtkCellCenters()
            centres.SetInputData(whole)
            centres.Update()
            yield level, box, vtk_to_numpy(centres.GetOutput().GetPoints().GetData())


def cell_array(box: vtkDataSet, name: str) -> np.ndarray:
    return vtk_to_numpy(box.GetCellData().GetArray(name))


def checksum(data: bytes, block: int) -> int:
    words = np.frombuffer(data + bytes(-len(data) % 4), "<u4").astype("u8")
    keys = np.arange(len(words), dtype="u8") * 0xC2B2AE3D27D4EB4E + 0x9E3779B97F4A7C15
    return (block + 1 + int((words * keys).sum())) % 2**64


class WithVtk(unittest.TestCase):
    def test_every_cell_is_at_its_centre_and_hidden_under_finer_ones(self) -> None:
        cells = {"plain2": [96], "patches2": [96, 168], "tree2": [48, 64]}
        cells |= {"plain3": [384], "patches3": [384, 672], "tree3": [448, 512]}
        for name, expected in cells.items():
            with self.subTest(name):
                axes = int(name[-1])
                is_tree = name.startswith("tree")  # whose level 0 has no leaves, and is left out
                found = [0] * len(expected)
                shown = 0.0
                for level, box, centres in boxes_of(name):
                    assert_allclose(centres[:, :axes], cell_array(box, "centre"), atol=1e-12)
                    assert_array_equal(cell_array(box, "level n°.1%2F2"), level + is_tree)
                    found[level] += len(centres)
                    shown += sum(map(box.IsCellVisible, range(len(centres)))) / 2 ** (axes * level)
                self.assertEqual(found, expected)
                self.assertEqual(shown, 8**axes if is_tree else expected[0])

    def test_the_tool_saves_its_formula_and_its_ranks(self) -> None:
        for name, expected in {"tool2": [40 * 24], "tool3": [16**3, 8**3]}.items():
            found = [0] * len(expected)
            ranks = set()
            for level, box, centres in boxes_of(name):
                cells = np.floor(centres * 2**level)
                assert_array_equal(cell_array(box, "value"), 1 + cells @ [3, 101, 307] % 1009)
                self.assertEqual(len(set(cell_array(box, "rank"))), 1)
                ranks |= set(cell_array(box, "rank"))
                found[level] += len(cells)
            self.assertEqual((found, ranks), (expected, {0, 1, 2}))

    def test_particles_are_points_with_a_vertex_each(self) -> None:
        for axes in (2, 3):
            cloud = read(f"points{axes}")
            ids = vtk_to_numpy(cloud.GetPointData().GetArray("id"))
            assert_array_equal(ids, np.r_[0:200_000, 400_000:600_000])
            expected = ids[:, None] % [97, 98, 99] * (np.arange(3) < axes)
            assert_array_equal(vtk_to_numpy(cloud.GetPoints().GetData()), expected)
            vertices = cloud.GetVerts()
            assert_array_equal(vtk_to_numpy(vertices.GetConnectivityArray()), np.arange(len(ids)))
            assert_array_equal(vtk_to_numpy(vertices.GetOffsetsArray()), np.arange(len(ids) + 1))


class WithH5py(unittest.TestCase):
    def test_a_level_is_put_together_from_its_boxes(self) -> None:
        path = FOLDER / "tool2.vtkhdf"
        with h5py.File(path) as file:
            level = file["Selvage/Level0"]
            low, high = level.attrs["Low"], level.attrs["High"]
            values = file["Selvage/Fields/value/Values0"][...]
            whole = np.zeros(high - low)
            for row in level["Boxes"]:
                lo, hi = row[0 : len(low)] - low, row[4 : 4 + len(low)] - low
                own, values = np.split(values, [np.prod(hi - lo)])
                whole[tuple(map(slice, lo, hi))] = own.reshape(hi - lo, order="F")
        i, j = np.indices((40, 24))
        assert_array_equal(whole, 1 + (3 * i + 101 * j) % 1009)

    def test_what_vtk_cannot_show_is_there_with_its_checksums(self) -> None:
        with h5py.File(FOLDER / "patches3.vtkhdf") as file:
            assert_array_equal(file["Selvage/Fields/waves/Values1"], 1 + 2j)
            boxes = file["Selvage/Level1/Boxes"]
            self.assertEqual(checksum(boxes[...].tobytes(), 0), boxes.attrs["Checksum"])
            for field in file["Selvage/Fields"].values():
                values = field["Values1"][...]
                rows = max(4096 // values[:1].nbytes, 1)
                sums: list[int] = []
                for box in boxes:
                    count = np.prod(box[4:7] - box[0:3] + field.attrs["Nodes"])
                    own, values = np.split(values, [count])
                    for first in range(0, count, rows):
                        sums.append(checksum(own[first : first + rows].tobytes(), len(sums)))
                self.assertEqual(sums, field["Checksums1"][...].tolist())


if __name__ == "__main__":
    unittest.main(warnings="ignore")
