#include "loaders/catalog.h"

#include <inttypes.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"

static _Thread_local struct problem_place own_place;

static void start_catalog(struct catalog *catalog)
{
	inputs_init(&catalog->inputs);
	pthread_mutex_init(&catalog->lock, NULL);
	catalog_add_name(catalog, "", 0);
	catalog->host_count = 1;
}

static void end_catalog(struct catalog *catalog)
{
	for (uint32_t i = 0; i < catalog->problem_count; i++)
		free(catalog->problems[i].message);
	inputs_free(&catalog->inputs);
	arena_free(&catalog->arena);
	id_table_free(&catalog->name_ids);
	id_table_free(&catalog->task_ids);
	pthread_mutex_destroy(&catalog->lock);
}

struct catalog *catalog_new(void)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));

	start_catalog(catalog);
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	if (catalog)
		end_catalog(catalog);
	free(catalog);
}

void catalog_reset(struct catalog *catalog)
{
	end_catalog(catalog);
	memset(catalog, 0, sizeof(*catalog));
	start_catalog(catalog);
}

#define NAME_ROOM_BYTES 32768
#define READABLE_NAME_BYTES 16

/* Texts are not aligned, since there may be a million. */
static const char *keep_text(struct catalog *catalog, const char *text, size_t length)
{
	if (length + READABLE_NAME_BYTES > catalog->room_left) {
		catalog->room_left = length + READABLE_NAME_BYTES + NAME_ROOM_BYTES;
		catalog->room = arena_alloc(&catalog->arena, catalog->room_left);
	}

	const char *copy = memcpy(catalog->room, text, length);
	const size_t size = MAX(length + 1, READABLE_NAME_BYTES);

	catalog->room += size;
	catalog->room_left -= size;
	return copy;
}

static uint32_t add_clean_name(struct catalog *catalog, const char *text, size_t length)
{
	struct id_search search = { .hash = (uint32_t)XXH3_64bits(text, length) };
	const uint32_t id = catalog->name_count;

	while (id_table_next(&catalog->name_ids, &search)) {
		const struct name *name = catalog_name(catalog, search.id);

		if (name->length == length && !memcmp(name->text, text, length))
			return search.id;
	}
	if (id == LIMIT_NAMES)
		return id - 1;
	if (id == LIMIT_NAMES - 1) {
		text = "<other names>";
		length = strlen(text);
	}

	struct name **page = &catalog->name_pages[id / CATALOG_PAGE];

	if (!*page)
		*page = arena_alloc(&catalog->arena, CATALOG_PAGE * sizeof(**page));
	(*page)[id % CATALOG_PAGE] = (struct name){
		.text = keep_text(catalog, text, length),
		.length = (uint32_t)length,
	};
	id_table_add(&catalog->name_ids, search.hash, id);
	catalog->name_count = id + 1;
	return id;
}

uint32_t catalog_add_name(struct catalog *catalog, const void *bytes, size_t length)
{
	struct text clean = { 0 };

	/* A loader may have cut it to just that length. */
	if (UNLIKELY(length >= LIMIT_NAME_BYTES))
		catalog_warn(catalog,
			     _("a name reaches the limit of %d bytes; longer ones are cut, and "
			       "count as one if they start alike"),
			     LIMIT_NAME_BYTES);
	length = MIN(length, LIMIT_NAME_BYTES);
	if (printable_length(bytes, length) < length) {
		sanitize_append(&clean, bytes, length, SANITIZE_LINE);
		bytes = clean.data;
		length = clean.length;
	}
	pthread_mutex_lock(&catalog->lock);

	const uint32_t id = add_clean_name(catalog, length ? bytes : "", length);

	pthread_mutex_unlock(&catalog->lock);
	text_free(&clean);
	if (UNLIKELY(id == LIMIT_NAMES - 1))
		catalog_warn(catalog,
			     _("there are more names than the limit of %d; the rest are counted "
			       "together as <other names>"),
			     LIMIT_NAMES);
	return id;
}

/* Returns whether there is a task with @key, which is then the `id` of @search. */
static bool find_task(const struct catalog *catalog, struct task_key key, struct id_search *search)
{
	const uint64_t words[] = { (uint64_t)key.number, (uint64_t)key.kind << 8 | key.machine,
				   (uint64_t)key.pid_namespace << 32 | key.lifetime };

	*search = (struct id_search){ .hash = (uint32_t)XXH3_64bits(words, sizeof(words)) };
	while (id_table_next(&catalog->task_ids, search)) {
		const struct task_key *known = &catalog_task(catalog, search->id)->key;

		if (known->number == key.number && known->kind == key.kind &&
		    known->machine == key.machine && known->pid_namespace == key.pid_namespace &&
		    known->lifetime == key.lifetime)
			return true;
	}
	return false;
}

static uint32_t add_task(struct catalog *catalog, struct task_key key)
{
	const uint32_t id = catalog->task_count;
	struct id_search search;

	if (find_task(catalog, key, &search))
		return search.id;
	if (id == LIMIT_TASKS)
		return id - 1;

	struct task **page = &catalog->task_pages[id / CATALOG_PAGE];

	if (!*page)
		*page = arena_alloc(&catalog->arena, CATALOG_PAGE * sizeof(**page));

	struct task *task = &(*page)[id % CATALOG_PAGE];

	task->key = key;
	if (id == LIMIT_TASKS - 1) {
		task->key = (struct task_key){ .kind = TASK_STANDIN, .number = -1 };
		task->comm = add_clean_name(catalog, "<other tasks>", strlen("<other tasks>"));
	}
	id_table_add(&catalog->task_ids, search.hash, id);
	catalog->task_count = id + 1;
	return id;
}

uint32_t catalog_add_task(struct catalog *catalog, struct task_key key, uint32_t comm)
{
	pthread_mutex_lock(&catalog->lock);

	const uint32_t id = add_task(catalog, key);
	struct task *task = catalog_task(catalog, id);

	if (!task->comm)
		task->comm = comm;
	pthread_mutex_unlock(&catalog->lock);
	if (UNLIKELY(id == LIMIT_TASKS - 1))
		catalog_warn(catalog,
			     _("there are more tasks than the limit of %d; the rest are shown "
			       "together as <other tasks>, and their calls are not timed"),
			     LIMIT_TASKS);
	return id;
}

uint32_t catalog_add_heir(struct catalog *catalog, uint32_t id)
{
	struct task *const task = catalog_task(catalog, id);
	struct task_key key = task->key;

	key.lifetime++;
	if (!task->heir)
		task->heir = catalog_add_task(catalog, key, task->comm);
	return task->heir;
}

uint32_t catalog_find_heir(struct catalog *catalog, uint32_t id, uint32_t lifetimes)
{
	struct task_key key = catalog_task(catalog, id)->key;
	struct id_search search;

	key.lifetime += lifetimes;
	pthread_mutex_lock(&catalog->lock);

	const bool found = find_task(catalog, key, &search);

	pthread_mutex_unlock(&catalog->lock);
	return found ? search.id : 0;
}

uint8_t catalog_add_host(struct catalog *catalog, const char *name, size_t length, bool is_guest)
{
	const struct host host = { .name = catalog_add_name(catalog, name, length),
				   .is_guest = is_guest };

	if (!is_guest && (!host.name || !catalog->hosts[0].name)) {
		catalog->hosts[0].name = catalog->hosts[0].name ?: host.name;
		return 0;
	}
	for (uint32_t i = 0; !is_guest && i < catalog->host_count; i++) {
		if (catalog->hosts[i].name == host.name && !catalog->hosts[i].is_guest)
			return (uint8_t)i;
	}
	if (catalog->host_count < LIMIT_HOSTS)
		catalog->hosts[catalog->host_count++] = host;
	else
		catalog_warn(catalog,
			     _("there are more machines than the limit of %d; the rest share their "
			       "tasks and CPUs"),
			     LIMIT_HOSTS);
	return (uint8_t)(catalog->host_count - 1);
}

void catalog_task_label(const struct catalog *catalog, uint32_t id, uint32_t comm, struct text *out)
{
	const struct task *task = catalog_task(catalog, id);
	const struct name *name = catalog_name(catalog, comm ? comm : task->comm);

	if (name->length)
		text_append(out, name->text, name->length);
	else
		text_string(out, "<...>");
	if (task->key.kind != TASK_STANDIN) {
		text_char(out, '-');
		text_signed(out, task_tid(task));
	}
}

void catalog_set_place(struct problem_place place)
{
	own_place = place;
}

/* Takes @message over. */
static void add_problem(struct catalog *catalog, char *message, bool damage)
{
	pthread_mutex_lock(&catalog->lock);

	const uint32_t count = catalog->problem_count;
	bool wanted = count <= LIMIT_PROBLEMS;

	for (uint32_t i = 0; wanted && i < count; i++) {
		struct problem_place *place = &catalog->problems[i].place;

		wanted = strcmp(catalog->problems[i].message, message) != 0;
		/* A look ahead may have met it before the first pass did. */
		if (!wanted && own_place.stream &&
		    (!place->stream || own_place.ordinal < place->ordinal))
			*place = own_place;
	}
	if (wanted && count == LIMIT_PROBLEMS) {
		free(message);
		message = xstrdup(_("there are more problems, which are not listed"));
	}
	if (wanted) {
		catalog->problems[count] = (struct problem){ message, own_place, damage };
		catalog->problem_count = count + 1;
	} else {
		free(message);
	}
	if (damage)
		catalog->damaged = true;
	pthread_mutex_unlock(&catalog->lock);
}

void catalog_damage_error(struct catalog *catalog, struct error *error)
{
	add_problem(catalog, xstrdup(error->message), true);
	error_free(error);
}

void catalog_damage(struct catalog *catalog, const char *path, uint64_t offset, const char *format,
		    ...)
{
	va_list arguments;

	if (catalog->damaged && catalog->problem_count > LIMIT_PROBLEMS)
		return;
	va_start(arguments, format);

	char *cause = sanitize_vformat(format, arguments);

	va_end(arguments);
	catalog_damage_error(
		catalog, offset == OFFSET_NONE
				 ? error_new("%s: %s", path, cause)
				 : error_new(_("%s: %s, at byte %" PRIu64), path, cause, offset));
	free(cause);
}

void catalog_warn(struct catalog *catalog, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_problem(catalog, sanitize_vformat(format, arguments), false);
	va_end(arguments);
}

void catalog_save(struct catalog *catalog, struct text *out)
{
	pthread_mutex_lock(&catalog->lock);
	text_varint(out, catalog->name_count);
	for (uint32_t id = 0; id < catalog->name_count; id++)
		text_sized(out, catalog_name(catalog, id)->text, catalog_name(catalog, id)->length);
	text_varint(out, catalog->task_count);
	for (uint32_t id = 0; id < catalog->task_count; id++) {
		const struct task *task = catalog_task(catalog, id);

		text_signed_varint(out, task->key.number);
		text_varint(out, task->key.kind);
		text_varint(out, task->key.machine);
		text_varint(out, task->key.pid_namespace);
		text_varint(out, task->key.lifetime);
		text_varint(out, task->heir);
		text_varint(out, task->comm);
		text_signed_varint(out, task->pid);
	}
	pthread_mutex_unlock(&catalog->lock);
}

void catalog_save_problems(struct catalog *catalog, uint32_t first, struct text *out)
{
	pthread_mutex_lock(&catalog->lock);
	text_varint(out, catalog->damaged);
	text_varint(out, catalog->problem_count > LIMIT_PROBLEMS);
	text_varint(out, catalog->problem_count - first);
	for (uint32_t i = first; i < catalog->problem_count; i++) {
		text_varint(out, catalog->problems[i].place.stream);
		text_varint(out, catalog->problems[i].place.ordinal);
		text_varint(out, catalog->problems[i].damage);
		text_sized(out, catalog->problems[i].message, strlen(catalog->problems[i].message));
	}
	pthread_mutex_unlock(&catalog->lock);
}

struct heir_list {
	uint32_t *items;
	size_t count, capacity;
};

/* Leaves each task's heir in @heirs, since that may never be loaded. */
static bool load_names_and_tasks(struct catalog *catalog, struct reader *saved,
				 struct heir_list *heirs)
{
	for (uint64_t id = 0, count = reader_varint(saved); id < count; id++) {
		const struct reader name = reader_sized(saved);

		if (saved->failed ||
		    add_clean_name(catalog, (const char *)name.data, name.size) != id)
			return false;
	}
	for (uint64_t id = 0, count = reader_varint(saved); id < count; id++) {
		struct task_key key = { .number = reader_signed_varint(saved) };

		key.kind = (uint8_t)reader_varint(saved);
		key.machine = (uint8_t)reader_varint(saved);
		key.pid_namespace = (uint32_t)reader_varint(saved);
		key.lifetime = (uint32_t)reader_varint(saved);

		const uint64_t heir = reader_varint(saved);
		const uint64_t comm = reader_varint(saved);
		const int64_t pid = reader_signed_varint(saved);

		if (saved->failed || comm >= catalog->name_count || add_task(catalog, key) != id ||
		    (heir && (heir <= id || heir >= count)))
			return false;
		*ARRAY_ADD(heirs) = (uint32_t)heir;
		catalog_task(catalog, (uint32_t)id)->comm = (uint32_t)comm;
		catalog_task(catalog, (uint32_t)id)->pid = pid;
	}
	return true;
}

bool catalog_load(struct catalog *catalog, struct reader *saved)
{
	struct heir_list heirs = { 0 };

	pthread_mutex_lock(&catalog->lock);

	const bool agrees = load_names_and_tasks(catalog, saved, &heirs);

	for (uint32_t id = 0; agrees && id < heirs.count; id++)
		catalog_task(catalog, id)->heir = heirs.items[id];
	pthread_mutex_unlock(&catalog->lock);
	free(heirs.items);
	return agrees;
}

bool catalog_load_problems(struct catalog *catalog, struct reader *saved,
			   bool (*keeps)(void *context, struct problem_place *place, bool damage),
			   void *context)
{
	if (reader_varint(saved) && !keeps)
		catalog->damaged = true;
	if (reader_varint(saved) && keeps)
		return false;
	for (uint64_t count = reader_varint(saved); count && !saved->failed; count--) {
		own_place.stream = (uint32_t)reader_varint(saved);
		own_place.ordinal = reader_varint(saved);

		const bool damage = reader_varint(saved);
		const struct reader message = reader_sized(saved);
		struct text clean = { 0 };

		if (keeps && !keeps(context, &own_place, damage))
			continue;
		sanitize_append(&clean, message.data, message.size, SANITIZE_LINE);
		add_problem(catalog, text_take(&clean), damage);
	}
	own_place = (struct problem_place){ 0 };
	return !saved->failed;
}
