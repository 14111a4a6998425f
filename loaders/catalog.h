/*
 * What the traces opened together have in common: names, tasks, files and problems. Every function
 * is thread-safe. Ids depend on the order in which things were met, so they must never decide any
 * output. The index stores the catalog and refills it before the first event is read, so whatever
 * a loader adds in open() it must add in the same order every time.
 */
#pragma once

#include <stdatomic.h>

#include "lib/id_table.h"
#include "lib/input.h"
#include "lib/limits.h"
#include "lib/map.h"
#include "lib/reader.h"
#include "lib/text.h"

#define CATALOG_PAGE 1024

/* Sanitised as one line of UTF-8, and followed by a NUL. At least 16 bytes can be read. */
struct name {
	const char *text;
	uint32_t length;
};

enum task_kind {
	TASK_THREAD,
	TASK_IDLE,   /* the idle task of the CPU `number`; its tid is 0 */
	TASK_STANDIN /* no thread: a CPU or a stream whose events name none; labelled by name alone
		      */
};

/* Who a task is. Two threads with one tid differ in one of the other members. */
struct task_key {
	int64_t number; /* a thread's tid */
	uint8_t kind;
	uint8_t machine;	/* its place among the catalog's hosts */
	uint32_t pid_namespace; /* the inode of the one that the tid counts in; 0 for the host's */
	uint32_t lifetime;	/* how many had the tid before it. Loaders leave this 0 */
};

/* A machine that was traced. Its tids and CPU numbers are its own. */
struct host {
	uint32_t name;	   /* 0 if no trace tells it */
	bool is_guest;	   /* its times were corrected to those of the machine that it runs on */
	bool has_switches; /* a trace of it is known to tell who runs on each CPU */
};

struct task {
	struct task_key key;
	_Atomic uint32_t comm; /* its name until an event gives another */
	_Atomic uint32_t heir; /* the task of the next lifetime, or 0 if there is none yet */
	_Atomic int64_t pid;   /* its process, or 0 if unknown; may be stored at any time */
};

/* The batch of events whose decoding met a problem. Zero is none. */
struct problem_place {
	uint32_t stream;  /* plus one; counted over all traces */
	uint64_t ordinal; /* of its first event, within the stream; from PLACE_UNKNOWN on after a
			     seek */
};

#define PLACE_UNKNOWN (UINT64_C(1) << 63)

struct problem {
	char *message;
	struct problem_place place;
	bool damage; /* bytes could not be decoded: commands exit with status 3 */
};

struct catalog {
	struct inputs inputs;
	/* These change only while traces are opened. */
	struct host hosts[LIMIT_HOSTS];
	uint32_t host_count;
	/* CPU N of the host H is H * cpu_band + N above the loaders. 0 if there is only one host.
	 */
	uint16_t cpu_band;
	/*
	 * The traces are still being written. A stream then ends silently before a record that is
	 * not whole, and a file that the recorder writes last is not missed.
	 */
	bool is_live;
	/* The rest is private. */
	pthread_mutex_t lock;
	struct arena arena;
	char *room; /* in it, for the texts of further names */
	size_t room_left;
	struct name *name_pages[LIMIT_NAMES / CATALOG_PAGE];
	struct task *task_pages[LIMIT_TASKS / CATALOG_PAGE];
	_Atomic uint32_t name_count, task_count, problem_count;
	struct id_table name_ids, task_ids;
	struct problem problems[LIMIT_PROBLEMS + 1];
	atomic_bool damaged;
};

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);

/* Makes it as good as new, at the same address. Nothing else may be using it. */
void catalog_reset(struct catalog *catalog);

/* Returns the id of the name with these raw bytes; 0 for the empty one. Locks: cache the result. */
uint32_t catalog_add_name(struct catalog *catalog, const void *bytes, size_t length);

static inline uint32_t catalog_add_string(struct catalog *catalog, const char *string)
{
	return catalog_add_name(catalog, string, strlen(string));
}

static inline const struct name *catalog_name(const struct catalog *catalog, uint32_t id)
{
	return &catalog->name_pages[id / CATALOG_PAGE][id % CATALOG_PAGE];
}

/*
 * Returns the task's id. Locks: cache the result. @comm (or 0) names a task that has no name yet;
 * it must be known from the metadata, not from whichever event happened to be decoded first.
 */
uint32_t catalog_add_task(struct catalog *catalog, struct task_key key, uint32_t comm);

/* Returns the id of the next task with the tid of the thread @id, which it adds if need be. */
uint32_t catalog_add_heir(struct catalog *catalog, uint32_t id);

/* The task that has the tid of @id so many @lifetimes later, or 0 if there is none. Locks. */
uint32_t catalog_find_heir(struct catalog *catalog, uint32_t id, uint32_t lifetimes);

/*
 * For open() only. Returns the number of the machine called @name, which may be empty. The first
 * one is 0, and so is one without a name. A guest always gets a new number.
 */
uint8_t catalog_add_host(struct catalog *catalog, const char *name, size_t length, bool is_guest);

static inline struct task *catalog_task(const struct catalog *catalog, uint32_t id)
{
	return &catalog->task_pages[id / CATALOG_PAGE][id % CATALOG_PAGE];
}

static inline int64_t task_tid(const struct task *task)
{
	return task->key.kind == TASK_THREAD ? task->key.number : 0;
}

/* Appends "comm-tid" for the task under the name @comm. */
void catalog_task_label(const struct catalog *catalog, uint32_t id, uint32_t comm,
			struct text *out);

/* Reports, once, that @path cannot be decoded at byte @offset (or OFFSET_NONE), and why. */
#define OFFSET_NONE UINT64_MAX
void catalog_damage(struct catalog *catalog, const char *path, uint64_t offset, const char *format,
		    ...) PRINTF_LIKE(4, 5);

/* Reports @error as damage, and frees it. */
void catalog_damage_error(struct catalog *catalog, struct error *error);

/* Reports, once, something that the user should know but that spoils no bytes. */
void catalog_warn(struct catalog *catalog, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives the problems that the calling thread reports from now on this @place. */
void catalog_set_place(struct problem_place place);

/* Names and tasks, for the index. Loading fails if the catalog disagrees with what was saved. */
void catalog_save(struct catalog *catalog, struct text *out);
bool catalog_load(struct catalog *catalog, struct reader *saved);

/*
 * The same for the problems from @first on. Unless it is NULL, @keeps may change each place, and
 * returns false to leave the problem out. Loading then fails if the list was too long to be whole.
 */
void catalog_save_problems(struct catalog *catalog, uint32_t first, struct text *out);
bool catalog_load_problems(struct catalog *catalog, struct reader *saved,
			   bool (*keeps)(void *context, struct problem_place *place, bool damage),
			   void *context);
