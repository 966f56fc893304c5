"""Exit, fork and signals during a compilation. Each test starts a process of its own."""

import pytest

pytestmark = pytest.mark.usefixtures("nvrtc")


def test_exit_keeps_the_running_job_and_drops_the_rest(python, kernels):
    code = """
compile_kernel(*SLOW_KERNEL, wait=False)
for number in range(1000):
    compile_kernel(*kernel(number), wait=False)
await_compilation()
"""
    assert python.run(code) == []
    assert len(list(kernels.iterdir())) < 1001
    assert python.run("compile_kernel(*SLOW_KERNEL)\nprint(compilations())") == ["0"]


def test_exit_wakes_those_who_wait_and_refuses_later_jobs(python):
    code = """
compile_kernel(*SLOW_KERNEL, wait=False)
for number in range(1000):
    compile_kernel(*kernel(number), wait=False)
waiter = threading.Thread(target=lambda: print(failure(*kernel(-1))))
waiter.start()
await_compilation()
import atexit
atexit._run_exitfuncs()
waiter.join()
print(failure(*kernel(1)))
"""
    assert python.run(code) == ["kernels are not compiled once the process is exiting"] * 2


def test_exit_among_threads_that_keep_compiling(python):
    code = """
def repeat(first):
    for number in range(first, 10**9, 3):
        failure(*kernel(number))
for first in range(3):
    threading.Thread(target=repeat, args=(first,), daemon=True).start()
await_compilation(4)
"""
    assert python.run(code) == []


def test_child_forked_during_a_compilation_fails_its_jobs_and_exits(python):
    code = """
compile_kernel(*SLOW_KERNEL, wait=False)
compile_kernel(*kernel(1), wait=False)
threading.Thread(target=wait_for_compilations, daemon=True).start()
await_compilation()
if os.fork() == 0:
    signal.alarm(60)
    before = compilations()
    wait_for_compilations()
    print(failure(*kernel(2)), compilations() - before)
    sys.exit()
status = os.wait()[1]
print(status, failure(*kernel(3)), compilations())
"""
    assert python.run(code) == ["kernels are not compiled in a forked process 0", "0 None 3"]


def test_forks_are_not_starved_by_a_long_queue(python):
    code = """
for number in range(1000):
    compile_kernel(*kernel(number), wait=False)
await_compilation()
for _ in range(5):
    if os.fork() == 0:
        os._exit(0)
    print(os.wait()[1])
print(compilations() < 1000)
"""
    assert python.run(code) == ["0"] * 5 + ["True"]


def test_child_forked_before_nvrtc_was_loaded_may_compile(python):
    code = """
if os.fork() == 0:
    print(failure(*kernel(1)), compilations())
    sys.exit()
print(os.wait()[1])
"""
    assert python.run(code) == ["None 1", "0"]


def test_signals_reach_python_throughout_the_first_compilation(python):
    code = """
import resource
terminations = []
signal.signal(signal.SIGTERM, lambda *_: terminations.append(1))
stack_limit = resource.getrlimit(resource.RLIMIT_STACK)
compile_kernel(*SLOW_KERNEL, wait=False)
rounds = interrupts = 0
while rounds == 0 or not any(ga.config.cache_dir.glob("*/*.kernel")):
    rounds += 1
    os.kill(os.getpid(), signal.SIGTERM)
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        interrupts += 1
    assert resource.getrlimit(resource.RLIMIT_STACK) == stack_limit
    time.sleep(0.001)
print(rounds - interrupts, bool(terminations))
"""
    assert python.run(code) == ["0 True"]


def test_ctrl_c_still_interrupts_a_blocking_read_after_a_compilation(python):
    code = """
compile_kernel(*kernel(1))
silent, _ = os.pipe()
threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
try:
    os.read(silent, 1)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python.run(code) == ["interrupted"]


def test_ctrl_c_while_waiting_loses_nothing(python):
    code = """
def interrupt():
    await_compilation()
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    compile_kernel(*SLOW_KERNEL)
    time.sleep(60)
except KeyboardInterrupt:
    print(failure(*SLOW_KERNEL), compilations())
"""
    assert python.run(code) == ["None 1"]


def test_one_thread_starts_with_the_first_job_and_blocks_signals(python):
    code = """
def blocks_ctrl_c():
    statuses = [path.read_text() for path in Path("/proc/self/task").glob("*/status")]
    masks = [text.split("SigBlk:")[1].split()[0] for text in statuses if "gpuarr-compiler" in text]
    return [int(mask, 16) >> (signal.SIGINT - 1) & 1 for mask in masks]
ga._core.nvrtc_status()
print(blocks_ctrl_c())
compile_kernel(*kernel(1)), compile_kernel(*kernel(2))
print(blocks_ctrl_c(), signal.pthread_sigmask(signal.SIG_BLOCK, []))
"""
    assert python.run(code) == ["[]", "[1] set()"]
