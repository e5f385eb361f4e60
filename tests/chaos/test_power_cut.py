"""A power cut, on an ext4 image that is told to drop all that it has not yet written."""
import fcntl
import os
import shutil
import struct
import subprocess

import pytest

from support.repository import Repository
from support.shop import Shop

EXT4_IOC_SHUTDOWN, NO_LOG_FLUSH = 0x8004587D, 2


class Disk:
    def __init__(self, folder):
        self.image, self.path = folder / "disk.img", folder / "disk"
        self.path.mkdir()
        subprocess.run(["mkfs.ext4", "-q", self.image, "32M"], check=True, capture_output=True)

    def mount(self):
        return subprocess.run(["mount", "-o", "loop", self.image, self.path], capture_output=True).returncode == 0

    def unmount(self):
        subprocess.run(["umount", "--lazy", self.path], check=True)

    def cut_power(self):
        """A copy comes back, since another test's mount namespace may be holding on to the original."""
        assert os.path.ismount(self.path)
        top = os.open(self.path, os.O_RDONLY)
        fcntl.ioctl(top, EXT4_IOC_SHUTDOWN, struct.pack("I", NO_LOG_FLUSH))
        os.close(top)
        self.unmount()
        self.image = shutil.copy(self.image, self.image.with_name("after.img"))
        assert self.mount()


@pytest.fixture
def disk(orcr):
    if not shutil.which("mkfs.ext4") or not (disk := Disk(orcr.scratch)).mount():
        pytest.skip("it takes root and a loop device to mount a disk")
    yield disk
    disk.unmount()


def test_what_has_landed_outlasts_a_power_cut(orcr, disk):
    repo = Repository(disk.path / "project", orcr.env)
    orcr.cwd = repo.path
    shop = Shop(orcr, repo)
    shop.add(*"abcde", worker='mkdir -p "deep/$ORCR_TASK" && echo "$ORCR_TASK" >"deep/$ORCR_TASK/file"')
    orcr.execute(["sync", "--file-system", disk.path])
    shop.swarm()
    orcr.cwd = orcr.scratch
    orcr.run("server", "stop")

    disk.cut_power()
    assert sorted(shop.landed()) == list("abcde")
    assert [shop.file(f"deep/{task}/file") for task in "abcde"] == list("abcde")
