"""Groups over the real NCCL. Ranks that outnumber the GPUs pose as separate machines."""

import signal
import subprocess
import sys

import pytest

import gpuarray as xp
from gpuarray._runtime import backend
from support.children import child_environment
from support.ranks import SECONDS, mpiexec

LOOPBACK_ONLY = {
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_NET": "Socket",
    "NCCL_NET_PLUGIN": "none",
    "NCCL_IB_DISABLE": "1",
    "NCCL_RAS_ENABLE": "0",  # it would listen on a fixed port
}
both_ways = pytest.mark.parametrize("way", ["file", "mpi"])


@pytest.fixture
def run(tmp_path):
    if not backend.active().toolkit:
        pytest.skip("NCCL needs a GPU")

    def run(scenario, size, way="file", **settings):
        """Returns what the ranks printed."""
        program = [sys.executable, "-m", "support.nccl_ranks", scenario, str(size)]
        if way == "mpi":
            commands = [[mpiexec(), "-n", str(size), *program]]
        else:
            commands = [[*program, str(rank), tmp_path / "meet"] for rank in range(size)]
        variables = child_environment(**LOOPBACK_ONLY | settings)
        with open(tmp_path / "log", "a") as log:
            options = {"env": variables, "stdout": log, "stderr": log, "stdin": subprocess.DEVNULL}
            ranks = [subprocess.Popen(command, **options) for command in commands]
        try:
            statuses = [rank.wait(SECONDS) for rank in ranks]
        finally:
            for rank in ranks:
                rank.terminate()  # mpiexec then ends its ranks, which it cannot if it is killed
                rank.wait()
            print(output := (tmp_path / "log").read_text())
        assert [path.name for path in tmp_path.iterdir()] == ["log"]
        return output, statuses

    return run


def passes(run, scenario, size, *way, **settings):
    output, statuses = run(scenario, size, *way, **settings)
    assert output.count(" passed") == size and not any(statuses)
    return output


@both_ways
def test_every_collective_is_right_with_a_rank_for_each_gpu(run, way):
    passes(run, "collectives", xp.cuda.runtime.getDeviceCount(), way)


@both_ways
def test_every_collective_is_right_with_ranks_that_share_a_gpu(run, way):
    passes(run, "collectives", xp.cuda.runtime.getDeviceCount() + 1, way)


@both_ways
def test_groups_follow_each_other_and_need_no_stop(run, way):
    passes(run, "several_groups", 2, way, GPUARRAY_SYNC=str(int(way == "mpi")))


@both_ways
def test_two_ranks_on_one_gpu_are_pointed_to_mpi(run, way):
    passes(run, "one_gpu", 2, way)


def test_a_download_behind_a_collective_names_the_rank_that_never_called(run):
    passes(run, "idle_peer", 3)


def test_mpi_names_that_rank_too(run):
    # MPI then ends the job, since MPI_Finalize might not return.
    assert run("idle_peer", 3, "mpi")[0].count(" passed") == 3


def test_a_receive_names_the_rank_that_never_sent(run):
    passes(run, "peer_never_sends", 2)


def test_a_barrier_names_the_rank_that_was_killed(run):
    output, statuses = run("killed_peer", 3)
    assert output.count(" passed") == 3 and statuses == [0, 0, -signal.SIGKILL]


def test_the_time_out_frees_a_program_that_is_stuck_in_the_driver(run):
    passes(run, "full_queue", 2)


def test_earlier_work_on_the_device_causes_no_time_out(run):
    passes(run, "busy_device", 2)


def test_a_message_arrives_though_its_sender_exits_before_it_is_received(run):
    passes(run, "early_leaver", 2)


def test_a_group_stops_though_a_peer_has_died(run):
    output, statuses = run("stop_alone", 2)
    assert output.count(" passed") == 2 and statuses == [0, -signal.SIGKILL]


def test_ctrl_c_ends_a_barrier_and_the_peer_is_told(run):
    passes(run, "interrupted", 2)


def test_ctrl_c_in_a_with_block_gives_up_its_calls_and_the_peers_next_call_raises(run):
    assert run("interrupted_between_calls", 2, "mpi")[0].count(" passed") == 2


def test_the_watchdog_does_not_break_another_librarys_capture(run):
    if backend.active().toolkit.hip:
        pytest.skip("it captures with CUDA's driver")
    passes(run, "foreign_capture", 1)


def test_an_exit_with_stuck_work_ends_and_says_why(run):
    assert "in no call of the group: rank 1" in passes(run, "exit_with_stuck_work", 2)
