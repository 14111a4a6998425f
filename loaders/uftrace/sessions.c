#include "loaders/uftrace/sessions.h"

#include "lib/bisect.h"
#include "lib/i18n.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/window.h"

struct session_parser {
	struct sessions *sessions;
	struct catalog *catalog;
	struct map by_id; /* a session's id, as a number, to its place plus one */
};

static const char *field_of(const char *line, const char *key)
{
	const char *found = strstr(line, key);

	return found ? found + strlen(key) : "";
}

/* Returns 0 if the line has no such number. */
static int32_t task_field(const char *line, const char *key)
{
	const long number = strtol(field_of(line, key), NULL, 10);

	return number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
}

static const char *quoted_field(struct sessions *sessions, const char *line, const char *key)
{
	const char *start = field_of(line, key), *end = strrchr(start, '"');

	return end ? arena_strndup(&sessions->arena, start, (size_t)(end - start)) : NULL;
}

static struct uftrace_session *add_session(struct session_parser *parser, const char *id,
					   size_t id_length, const char *program)
{
	struct sessions *sessions = parser->sessions;
	struct uftrace_session *session = arena_alloc(&sessions->arena, sizeof(*session));

	session->id = arena_strndup(&sessions->arena, id, id_length);
	session->program = program;
	session->comm = catalog_add_string(parser->catalog, uftrace_base_name(program));
	*ARRAY_ADD(&sessions->all) = session;
	return session;
}

static bool parse_session(struct session_parser *parser, const char *line, int64_t time)
{
	struct sessions *sessions = parser->sessions;
	const char *program = quoted_field(sessions, line, " exename=\"");
	const char *id = field_of(line, " sid=");
	uint64_t number;
	const char *id_end = scan_hex(id, &number);
	const int32_t pid = task_field(line, " pid=");

	if (!program || !id_end || !pid)
		return false;

	struct uftrace_session *session = add_session(parser, id, (size_t)(id_end - id), program);

	session->start = time;
	session->pid = pid;
	map_set(&parser->by_id, number, sessions->all.count);
	*ARRAY_ADD(&sessions->processes.list) = (struct task_change){ time, pid, 0, session };
	return true;
}

static bool parse_thread(struct session_parser *parser, const char *line, int64_t time)
{
	const int32_t tid = task_field(line, " tid="), pid = task_field(line, " pid=");

	if (!tid || !pid)
		return false;
	*ARRAY_ADD(&parser->sessions->threads.list) = (struct task_change){ time, tid, pid, NULL };
	return true;
}

static bool parse_fork(struct session_parser *parser, const char *line, int64_t time)
{
	struct sessions *sessions = parser->sessions;
	const int32_t pid = task_field(line, " pid="), parent = task_field(line, " ppid=");

	if (!pid || !parent)
		return false;
	*ARRAY_ADD(&sessions->threads.list) = (struct task_change){ time, pid, pid, NULL };
	*ARRAY_ADD(&sessions->processes.list) = (struct task_change){ time, pid, parent, NULL };
	return true;
}

static bool parse_library(struct session_parser *parser, const char *line, int64_t time)
{
	struct library_load load = { .time = time };
	uint64_t id;

	load.path = quoted_field(parser->sessions, line, " libname=\"");
	if (!load.path || !scan_hex(field_of(line, " base="), &load.base) ||
	    !scan_hex(field_of(line, " sid="), &id) || !map_get(&parser->by_id, id))
		return false;

	struct uftrace_session *session =
		parser->sessions->all.items[map_get(&parser->by_id, id) - 1];

	*ARRAY_ADD(&session->libraries) = load;
	return true;
}

static bool parse_line(struct session_parser *parser, const char *line)
{
	static const struct {
		const char *tag;
		bool (*parse)(struct session_parser *parser, const char *line, int64_t time);
	} kinds[] = {
		{ "SESS ", parse_session },
		{ "TASK ", parse_thread },
		{ "FORK ", parse_fork },
		{ "DLOP ", parse_library },
	};
	const char *stamp = field_of(line, " timestamp=");
	int64_t time;

	if (!scan_seconds(stamp, strchr(stamp, '\0'), &time))
		return false;
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (after_prefix(line, kinds[i].tag))
			return kinds[i].parse(parser, line, time);
	}
	return true; /* a later recorder's, such as a note of dlclose */
}

/* With no session on record, a map file serves only if there is no other to choose. */
static void assume_session(struct session_parser *parser, const struct folder *folder,
			   const char *program)
{
	const char *id = "";
	size_t count = 0;

	for (size_t i = uftrace_folder_place(folder, "sid-"); i < folder->files.count; i++) {
		const char *rest = after_prefix(folder->files.items[i].name, "sid-");

		if (rest && !strcmp(rest + strcspn(rest, "."), ".map")) {
			id = rest;
			count++;
		}
	}
	add_session(parser, id, count == 1 ? strcspn(id, ".") : 0, program);
}

static int compare_numbers(int64_t a, int64_t b)
{
	return COMPARE(a, b);
}

static int compare_changes(const void *left, const void *right)
{
	const struct task_change *a = left, *b = right;

	return a->id != b->id ? compare_numbers(a->id, b->id) : compare_numbers(a->time, b->time);
}

static int compare_change_times(const void *a, const void *b)
{
	return compare_numbers((*(struct task_change *const *)a)->time,
			       (*(struct task_change *const *)b)->time);
}

static int compare_sessions(const void *a, const void *b)
{
	return compare_numbers((*(struct uftrace_session *const *)a)->start,
			       (*(struct uftrace_session *const *)b)->start);
}

static int compare_loads(const void *a, const void *b)
{
	return compare_numbers(((const struct library_load *)a)->time,
			       ((const struct library_load *)b)->time);
}

/* The last change of @id up to @time, else its first, else NULL. Narrows @scope to its reign. */
static const struct task_change *change_at(const struct task_changes *changes, int32_t id,
					   int64_t time, struct scope *scope)
{
	const struct task_change key = { .time = time, .id = id }, *items = changes->list.items;
	const size_t next = BISECT(at, changes->list.count, compare_changes(&items[at], &key) <= 0);
	const bool has_next = next < changes->list.count && items[next].id == id;

	if (has_next)
		scope->until = MIN(scope->until, items[next].time);
	if (!next || items[next - 1].id != id)
		return has_next ? &items[next] : NULL;
	scope->from = MAX(scope->from, items[next - 1].time);
	return &items[next - 1];
}

/* For a process of unknown descent, such as a daemon that init adopted: the newest image. */
static struct uftrace_session *newest_session(const struct sessions *sessions, int64_t time)
{
	const size_t begun =
		BISECT(at, sessions->all.count, sessions->all.items[at]->start <= time);

	return sessions->all.items[begun ? begun - 1 : 0];
}

/* In order of time, so that each parent has its session before its children ask for it. */
static void inherit_sessions(struct sessions *sessions)
{
	const size_t count = sessions->processes.list.count;
	struct task_change **by_time = xcalloc(count, sizeof(*by_time));

	for (size_t i = 0; i < count; i++)
		by_time[i] = &sessions->processes.list.items[i];
	sort_items(by_time, count, sizeof(*by_time), compare_change_times);
	for (size_t i = 0; i < count; i++) {
		struct task_change *child = by_time[i];
		struct scope unused = { 0 };

		if (child->session)
			continue;

		const struct task_change *parent =
			change_at(&sessions->processes, child->owner, child->time, &unused);

		child->session = parent && parent->session ? parent->session
							   : newest_session(sessions, child->time);
	}
	free(by_time);
}

static void sort_all(struct sessions *sessions)
{
	sort_items(sessions->all.items, sessions->all.count, sizeof(*sessions->all.items),
		   compare_sessions);
	sort_items(sessions->threads.list.items, sessions->threads.list.count,
		   sizeof(struct task_change), compare_changes);
	sort_items(sessions->processes.list.items, sessions->processes.list.count,
		   sizeof(struct task_change), compare_changes);
	for (size_t i = 0; i < sessions->all.count; i++) {
		struct uftrace_session *session = sessions->all.items[i];

		sort_items(session->libraries.items, session->libraries.count,
			   sizeof(struct library_load), compare_loads);
	}
}

void uftrace_sessions_read(struct sessions *sessions, const struct folder *folder,
			   struct catalog *catalog, const char *program)
{
	struct input *input = uftrace_folder_find(folder, "task.txt");
	struct session_parser parser = { .sessions = sessions, .catalog = catalog };

	if (input) {
		struct line_reader lines = line_reader_of(catalog, input, 65536);

		lines.window.awaits_line_end = catalog->is_live;
		for (const char *line; (line = line_reader_next(&lines));) {
			if (!parse_line(&parser, line))
				line_reader_reject(&lines);
		}
		if (!sessions->all.count && !lines.rejected && !folder->is_unfinished)
			catalog_damage(catalog, input->path, OFFSET_NONE,
				       _("no program is listed; functions may show as addresses"));
		line_reader_free(&lines);
	} else {
		uftrace_folder_lacks(folder, catalog, "task.txt",
				     _("functions may show as addresses"));
	}
	if (!sessions->all.count)
		assume_session(&parser, folder, program);
	map_free(&parser.by_id);
	sort_all(sessions);
	inherit_sessions(sessions);
}

void uftrace_sessions_free(struct sessions *sessions)
{
	for (size_t i = 0; i < sessions->all.count; i++) {
		free(sessions->all.items[i]->libraries.items);
		free(sessions->all.items[i]->mappings.items);
	}
	free(sessions->all.items);
	free(sessions->threads.list.items);
	free(sessions->processes.list.items);
	arena_free(&sessions->arena);
}

static void count_libraries(struct scope *scope, int64_t time)
{
	const struct library_load *loads = scope->session->libraries.items;
	const size_t count = scope->session->libraries.count;
	const size_t loaded = BISECT(at, count, loads[at].time <= time);

	scope->library_count = (uint32_t)loaded;
	if (loaded)
		scope->from = MAX(scope->from, loads[loaded - 1].time);
	if (loaded < count)
		scope->until = MIN(scope->until, loads[loaded].time);
}

struct scope uftrace_scope_at(const struct sessions *sessions, int32_t tid, int64_t time)
{
	struct scope scope = { .until = INT64_MAX };
	const struct task_change *thread = change_at(&sessions->threads, tid, time, &scope);
	const struct task_change *process =
		change_at(&sessions->processes, thread ? thread->owner : tid, time, &scope);

	scope.session =
		process ? process->session : newest_session(sessions, thread ? thread->time : 0);
	count_libraries(&scope, time);
	return scope;
}

int32_t uftrace_process_of(const struct sessions *sessions, int32_t tid)
{
	struct scope unused = { 0 };
	const struct task_change *thread = change_at(&sessions->threads, tid, 0, &unused);

	return thread ? thread->owner : 0;
}
