"""Writes the kernel's trace text. Times are microseconds after 10 s."""


def line(time: int, body: str, task: str = "sh-7", cpu: int = 0, flags: str = ".....") -> str:
    name, tid = task.rsplit("-", 1)
    return f"{name:>16}-{tid:<7} [{cpu:03}] {flags} {time // 10**6 + 10:5}.{time % 10**6:06}: {body}\n"


def switch(time: int, old: str, state: str, new: str, cpu: int = 0) -> str:
    (old_name, old_tid), (new_name, new_tid) = old.rsplit("-", 1), new.rsplit("-", 1)
    return line(time, f"sched_switch: prev_comm={old_name} prev_pid={old_tid} prev_prio=120 prev_state={state} ==> "
                      f"next_comm={new_name} next_pid={new_tid} next_prio=120", old, cpu, "d..2.")


def mark(time: int, text: str, task: str = "sh-7") -> str:
    return line(time, f"tracing_mark_write: {text}", task)


# "draw" runs for 10 us, sleeps for 60, waits for the CPU for 20 and runs for 10 more.
STORY = "".join([
    mark(0, "B|7|frame"), mark(10, "B|7|draw"), switch(20, "sh-7", "S", "io-8"),
    line(80, "sched_waking: comm=sh pid=7 prio=120 target_cpu=000", "io-8"), switch(100, "io-8", "D", "sh-7"),
    mark(110, "E|7"), mark(115, "two\n  lines"), mark(120, "E")])

GRAPH = """# tracer: function_graph
#
 0)               |  vfs_read() {
 0)   1.500 us    |    rw_verify_area();
 0)               |    schedule() {
 ------------------------------------------
 0)     cat-20     =>    <idle>-0   
 ------------------------------------------

 0)               |  /* cpu_idle: state=1 cpu_id=0 */
 ------------------------------------------
 1)    <idle>-0    =>     cat-20    
 ------------------------------------------

 1) @ 213696.1 us |    } /* schedule */
 1)               |    /* two
lines */
 1) @ 213700.0 us |  } /* vfs_read = -22 */
"""


# No clock. The task a-20 is pre-empted within a call, and b-30 is pre-empted in turn.
GRAPH_WITH_SWITCHES = """\
# tracer: function_graph
#
 0)     a-20      |               |  work() {
 0)     a-20      |               |  /* sched_switch: prev_comm=a prev_pid=20 prev_prio=120 prev_state=R ==> next_comm=b next_pid=30 next_prio=120 */
 0)     b-30      |   2.000 us    |  other();
 0)     b-30      |               |  /* sched_switch: prev_comm=b prev_pid=30 prev_prio=120 prev_state=R ==> next_comm=a next_pid=20 next_prio=120 */
 0)     a-20      | + 90.000 us   |  }
 0)     a-20      |               |  /* sched_switch: prev_comm=a prev_pid=20 prev_prio=120 prev_state=S ==> next_comm=b next_pid=30 next_prio=120 */
"""
