import zipfile

import numpy as np
import psutil
import pytest
from verbeam.decoding.emission_files import (
    EmissionFiles,
    EmissionHeader,
    MatrixReader,
    Survey,
    write_emissions,
)

HEADER = EmissionHeader(("<pad>", "|", "é"), blank=0, separator=1, frame_seconds=0.02)
MATRIX = np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32)


def test_our_files_keep_their_header_and_open_in_numpy(tmp_path):
    path = tmp_path / "e.npz"
    write_emissions(path, HEADER, [("b", [MATRIX[:2], MATRIX[2:]]), ("a", [])], "float32")
    files = EmissionFiles([path])
    assert (files.header, files.ids, len(files)) == (HEADER, ["b", "a"], 2)
    for stored in (dict(files), np.load(path)):
        np.testing.assert_array_equal(stored["b"], MATRIX)
        assert stored["a"].shape == (0, 3)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def chunks():
        yield MATRIX
        raise ValueError("bad audio")

    (path := tmp_path / "e.npz").write_text("old")
    with pytest.raises(ValueError, match="bad audio"):
        write_emissions(path, HEADER, [("a", chunks())])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_arrays_as_users_save_them(tmp_path, save):
    arrays = {
        "double": MATRIX.astype(np.float64),
        "big endian": MATRIX.astype(">f4"),
        "fortran": np.asfortranarray(MATRIX),
        "one": MATRIX[None],
        "two": np.stack([MATRIX, MATRIX]),
    }
    save(tmp_path / "e.npz", **arrays)
    np.save(tmp_path / "alone.npy", MATRIX)
    files = EmissionFiles([tmp_path / "e.npz", tmp_path / "alone.npy"])
    assert files.header == EmissionHeader()
    assert files.ids == ["double", "big_endian", "fortran", "one", "two-0", "two-1", "alone"]
    assert [key for key, _ in files] == files.ids
    for _, matrix in files:
        np.testing.assert_array_equal(np.asarray(matrix), MATRIX, strict=True)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


@pytest.mark.parametrize("array", [np.array([[Trap()]]), np.zeros(3), np.zeros((2, 3), int)])
def test_other_arrays_are_refused_by_name(tmp_path, array):
    np.savez(tmp_path / "e.npz", good=MATRIX, odd=array)
    np.save(tmp_path / "e.npy", array)
    with pytest.raises(ValueError, match=r"e\.npz: odd: expected floating-point"):
        EmissionFiles([tmp_path / "e.npz"])
    with pytest.raises(ValueError, match=r"e\.npy: expected floating-point"):
        EmissionFiles([tmp_path / "e.npy"])


@pytest.mark.parametrize("name", ["e.npz", "e.npy"])
@pytest.mark.parametrize("kept", [0, 7, 40, -9])
def test_cut_files_are_refused_by_name(tmp_path, name, kept):
    path = tmp_path / name
    (np.save if name == "e.npy" else np.savez)(path, MATRIX)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match=name):
        EmissionFiles([path])


def test_damaged_frames_are_refused_by_id(tmp_path):
    np.savez(path := tmp_path / "e.npz", call=np.zeros((5000, 3), np.float32))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] = 1
    path.write_bytes(content)
    with pytest.raises(ValueError, match=r"e\.npz: call: Bad CRC"):
        list(EmissionFiles([path]))


@pytest.mark.parametrize("name", ["e.npy", "e.npz"])
def test_any_damaged_byte_is_harmless_or_an_ordinary_error(tmp_path, name):
    path = tmp_path / name
    (np.save if name == "e.npy" else np.savez)(path, np.zeros((2, 3), np.float32))
    whole = path.read_bytes()
    refused = 0
    for at in range(len(whole)):
        for byte in b"{,b\x01":
            path.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
            try:
                list(EmissionFiles([path]))
            except (ValueError, OSError):
                refused += 1
    assert refused > len(whole)


def test_files_must_go_together(tmp_path):
    paths = [tmp_path / name for name in ("a.npz", "b.npz", "c.npz")]
    write_emissions(paths[0], HEADER, [("x", [MATRIX])])
    write_emissions(paths[1], EmissionHeader(("a", "b", "_")), [("y", [MATRIX])])
    np.savez(paths[2], x=MATRIX)
    with pytest.raises(ValueError, match="different acoustic models"):
        EmissionFiles(paths[:2])
    with pytest.raises(ValueError, match=r"id x is in .*a\.npz and again in .*c\.npz"):
        EmissionFiles(paths[::2])


def with_header(path, text):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("verbeam.json", text)
    return EmissionFiles([path])


def test_version_one_stays_readable(tmp_path):
    text = '{"version": 1, "tokens": ["<pad>", "|", "é"], "blank": 0, "separator": 1, '
    assert with_header(tmp_path / "e.npz", text + '"frame_seconds": 0.02}').header == HEADER


@pytest.mark.parametrize(
    ("text", "message"), [('{"version": 3}', "later release"), ("[]", "not a header")]
)
def test_unknown_headers_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        with_header(tmp_path / "e.npz", text)


@pytest.mark.parametrize("shape", [(10**12, 0, 5), (-1, 5), (10**12, 5)])
def test_sizes_that_a_file_cannot_hold_are_refused(tmp_path, shape):
    with (path := tmp_path / "e.npy").open("wb") as file:
        layout = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, layout)
    with pytest.raises(ValueError, match=r"e\.npy"):
        EmissionFiles([path])
    with zipfile.ZipFile(tmp_path / "e.npz", "w") as archive:
        archive.write(path, "e.npy")
        archive.getinfo("e.npy").file_size = 10**14
    with pytest.raises(ValueError, match="as large as it claims"):
        EmissionFiles([tmp_path / "e.npz"])


@pytest.mark.parametrize("order", "CF")
def test_a_large_batch_is_read_in_place(tmp_path, order):
    batch = np.random.default_rng(0).random((3, 4000, 100), np.float32).copy(order)
    np.save(tmp_path / "e.npy", batch)
    matrices = [matrix for _, matrix in EmissionFiles([tmp_path / "e.npy"])]
    np.testing.assert_array_equal(matrices, batch)
    assert isinstance(matrices[0], np.memmap)


@pytest.mark.parametrize("now", [{"a": MATRIX + 1}, {"b": MATRIX}])
def test_an_archive_that_changed_after_it_was_listed_is_refused(tmp_path, now):
    np.savez(tmp_path / "e.npz", a=MATRIX)
    files = EmissionFiles([tmp_path / "e.npz"])
    np.savez(tmp_path / "e.npz", **now)
    with pytest.raises(ValueError, match=r"e\.npz: a: the file has changed"):
        list(files)


def test_a_reader_hops_between_more_archives_than_it_keeps_open(tmp_path):
    places = []
    for number in range(200):
        np.savez(path := tmp_path / f"{number}.npz", a=MATRIX + number)
        places += Survey().utterances(str(path))
    reader, before = MatrixReader(), psutil.Process().num_fds()
    for number, place in 2 * list(enumerate(places)):
        np.testing.assert_array_equal(reader.read(place.path, place.member, None), MATRIX + number)
    assert psutil.Process().num_fds() - before <= 128
