/* task.txt: which program image each thread was running at any time. */
#pragma once

#include "loaders/uftrace/folder.h"

struct module;

struct mapping {
	uint64_t start, end;
	struct module *module;
};

struct library_load {
	int64_t time;
	uint64_t base;
	const char *path;
	struct module *module; /* set with the session's mappings */
};

/* One program image, from its launch or exec. Forked children share it. */
struct uftrace_session {
	const char *id, *program; /* both "" if nothing is known */
	int64_t start;
	int32_t pid;
	uint32_t comm;
	ARRAY(struct library_load) libraries; /* by time */

	/* The symbols' own: read from the map file on first use. */
	atomic_bool mapped;
	ARRAY(struct mapping) mappings; /* by address */
	const struct module *main_module;

	/* The sites' own. */
	struct site_table *_Atomic sites;
};

/* From `time` on, the thread `id` is in the process `owner`, or the process `id` runs `session`. */
struct task_change {
	int64_t time;
	int32_t id, owner;
	struct uftrace_session *session;
};

struct task_changes {
	ARRAY(struct task_change) list; /* by id, then time */
};

struct sessions {
	ARRAY(struct uftrace_session *) all; /* by start; never empty */
	struct task_changes threads, processes;
	struct arena arena;
};

/* What a thread's addresses mean from the time `from` until just before `until`. */
struct scope {
	struct uftrace_session *session;
	uint32_t library_count; /* how many of the session's libraries were loaded by then */
	int64_t from, until;
};

/* Fills the zeroed @sessions. If task.txt names none, one is assumed, of @program. */
void uftrace_sessions_read(struct sessions *sessions, const struct folder *folder,
			   struct catalog *catalog, const char *program);
void uftrace_sessions_free(struct sessions *sessions);

/* There is one for any thread and time, if only by a guess. */
struct scope uftrace_scope_at(const struct sessions *sessions, int32_t tid, int64_t time);

/* The process that the thread started in, or 0 if that is not known. */
int32_t uftrace_process_of(const struct sessions *sessions, int32_t tid);
