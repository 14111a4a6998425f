#include "loaders/apitrace/signatures.h"

#include <xxhash.h>

#include "lib/number.h"
#include "lib/sanitize.h"
#include "loaders/apitrace/grammar.h"

/* Turns one body into a signature. */
struct signature_builder {
	struct signatures *signatures;
	struct reader body;
	struct text scratch;
};

void signatures_init(struct signatures *signatures, struct catalog *catalog)
{
	*signatures = (struct signatures){
		.catalog = catalog,
		.direct = xcalloc(SIGNATURE_KINDS, sizeof(*signatures->direct)),
	};
	pthread_mutex_init(&signatures->lock, NULL);
}

void signatures_free(struct signatures *signatures)
{
	for (size_t i = 0; i < signatures->all.count; i++) {
		if (signatures->all.items[i]->kind == SIGNATURE_ENUM)
			map_free(&signatures->all.items[i]->first_members);
	}
	for (size_t kind = 0; kind < SIGNATURE_KINDS; kind++)
		map_free(&signatures->others[kind]);
	map_free(&signatures->words);
	free(signatures->all.items);
	free(signatures->direct);
	arena_free(&signatures->arena);
	pthread_mutex_destroy(&signatures->lock);
}

static const struct signature *find_locked(const struct signatures *signatures,
					   enum signature_kind kind, uint64_t id)
{
	if (id < DIRECT_SIGNATURE_IDS)
		return signatures->direct[kind][id];

	const uint64_t found = map_get(&signatures->others[kind], id);

	return found ? signatures->all.items[found - 1] : NULL;
}

const struct signature *signatures_find_other(struct signatures *signatures,
					      enum signature_kind kind, uint64_t id)
{
	pthread_mutex_lock(&signatures->lock);

	const struct signature *signature = find_locked(signatures, kind, id);

	pthread_mutex_unlock(&signatures->lock);
	return signature;
}

static void *allocate(struct signature_builder *builder, size_t size)
{
	builder->signatures->memory += size;
	return arena_alloc(&builder->signatures->arena, size);
}

static bool can_go_on(const struct signature_builder *builder)
{
	return !builder->body.failed &&
	       builder->signatures->memory <= LIMIT_APITRACE_SIGNATURE_BYTES;
}

/* Keeps what the scratch text holds, and empties it. */
static struct name keep_name(struct signature_builder *builder)
{
	const size_t length = builder->scratch.length;
	char *text = allocate(builder, MAX(length + 1, SIGNATURE_NAME_ROOM));

	memcpy(text, text_terminate(&builder->scratch), length);
	builder->scratch.length = 0;
	return (struct name){ text, (uint32_t)length };
}

static struct name read_name(struct signature_builder *builder)
{
	const struct reader name = reader_sized(&builder->body);

	sanitize_append(&builder->scratch, name.data, name.size, SANITIZE_LINE);
	return keep_name(builder);
}

static void read_count(struct signature_builder *builder, struct signature *signature,
		       uint64_t most)
{
	const uint64_t count = reader_varint(&builder->body);

	builder->body.failed |= count > most;
	signature->count = builder->body.failed ? 0 : (uint32_t)count;
	signature->members = allocate(builder, signature->count * sizeof(*signature->members));
}

static void read_members(struct signature_builder *builder, struct signature *signature)
{
	signature->name = read_name(builder);
	read_count(builder, signature, LIMIT_APITRACE_MEMBERS);
	for (uint32_t i = 0; i < signature->count && can_go_on(builder); i++) {
		struct member *member = &signature->members[i];

		member->name = read_name(builder);
		text_string(&builder->scratch, ", ");
		text_string(&builder->scratch, member->name.text);
		text_string(&builder->scratch, " = ");
		member->lead = keep_name(builder);
	}
}

static void read_values(struct signature_builder *builder, struct signature *signature,
			uint64_t most)
{
	read_count(builder, signature, most);
	for (uint32_t i = 0; i < signature->count && can_go_on(builder); i++) {
		signature->members[i].name = read_name(builder);
		signature->members[i].value = reader_varint(&builder->body);
	}
}

static void index_enumerators(struct signatures *signatures, struct signature *signature)
{
	for (uint32_t i = signature->count; i; i--)
		map_set(&signature->first_members, signature->members[i - 1].value, i);
	signatures->memory += signature->first_members.capacity * sizeof(struct map_slot);
}

static void format_frame(const struct backtrace_frame *frame, struct text *out)
{
	text_string(out, frame->module ? frame->module : "?");
	if (frame->function) {
		text_string(out, ": ");
		text_string(out, frame->function);
	}
	if (frame->offset >= 0) {
		text_string(out, "+0x");
		text_hex(out, (uint64_t)frame->offset);
	}
	if (frame->file) {
		text_string(out, ": ");
		text_string(out, frame->file);
	}
	if (frame->file && frame->line >= 0) {
		text_char(out, ':');
		text_signed(out, frame->line);
	}
}

static void read_frame(struct signature_builder *builder, struct signature *signature)
{
	struct backtrace_frame frame = { .line = -1, .offset = -1 };

	for (uint8_t detail; (detail = reader_u8(&builder->body)) && can_go_on(builder);) {
		if (detail == FRAME_MODULE)
			frame.module = read_name(builder).text;
		else if (detail == FRAME_FUNCTION)
			frame.function = read_name(builder).text;
		else if (detail == FRAME_FILE)
			frame.file = read_name(builder).text;
		else if (detail == FRAME_LINE)
			frame.line = (int64_t)reader_varint(&builder->body);
		else
			frame.offset = (int64_t)reader_varint(&builder->body);
	}
	format_frame(&frame, &builder->scratch);
	signature->name = keep_name(builder);
	signature->frame = frame;
}

static struct signature *build(struct signature_builder *builder, enum signature_kind kind)
{
	struct signature *signature = allocate(builder, sizeof(*signature));
	const struct reader body = builder->body;

	signature->kind = kind;
	signature->body = memcpy(allocate(builder, body.size), body.data, body.size);
	signature->body_size = body.size;
	if (kind == SIGNATURE_FRAME)
		read_frame(builder, signature);
	else if (kind == SIGNATURE_ENUM)
		read_values(builder, signature, LIMIT_APITRACE_ENUMERATORS);
	else if (kind == SIGNATURE_BITMASK)
		read_values(builder, signature, LIMIT_APITRACE_MEMBERS);
	else
		read_members(builder, signature);
	if (!can_go_on(builder))
		return NULL;
	if (kind == SIGNATURE_FUNCTION) {
		signature->name_id =
			catalog_add_string(builder->signatures->catalog, signature->name.text);
		signature->meaning =
			meaning_of_function(signature->name.text, builder->signatures->frame_end);
		signature->rules.handles = allocate(builder, signature->count + 1);
		rules_find(signature, &signature->rules);
	} else if (kind == SIGNATURE_STRUCT) {
		signature->is_guid = signature->count == 4 && !strcmp(signature->name.text, "GUID");
	} else if (kind == SIGNATURE_ENUM) {
		index_enumerators(builder->signatures, signature);
	}
	return signature;
}

static void publish(struct signatures *signatures, struct signature *signature)
{
	signature->ordinal = (uint32_t)signatures->all.count;
	*ARRAY_ADD(&signatures->all) = signature;
	if (signature->id < DIRECT_SIGNATURE_IDS)
		signatures->direct[signature->kind][signature->id] = signature;
	else
		map_set(&signatures->others[signature->kind], signature->id, signatures->all.count);
}

const struct signature *signatures_add(struct signatures *signatures, enum signature_kind kind,
				       uint64_t id, uint64_t position, struct reader body)
{
	struct signature_builder builder = { .signatures = signatures, .body = body };

	pthread_mutex_lock(&signatures->lock);

	const struct signature *known = find_locked(signatures, kind, id);
	struct signature *added = known || !can_go_on(&builder) ? NULL : build(&builder, kind);

	if (added) {
		added->id = id;
		added->position = position;
		publish(signatures, added);
	}
	pthread_mutex_unlock(&signatures->lock);
	text_free(&builder.scratch);
	return known ? known : added;
}

void signatures_save(struct signatures *signatures, struct text *out)
{
	pthread_mutex_lock(&signatures->lock);
	text_varint(out, signatures->all.count);
	for (size_t i = 0; i < signatures->all.count; i++) {
		const struct signature *signature = signatures->all.items[i];

		text_varint(out, signature->kind);
		text_varint(out, signature->id);
		text_varint(out, signature->position);
		text_sized(out, signature->body, signature->body_size);
	}
	pthread_mutex_unlock(&signatures->lock);
}

bool signatures_load(struct signatures *signatures, struct reader *saved)
{
	for (uint64_t count = reader_varint(saved); count; count--) {
		const uint64_t kind = reader_varint(saved), id = reader_varint(saved);
		const uint64_t position = reader_varint(saved);
		const struct reader body = reader_sized(saved);

		if (saved->failed || kind >= SIGNATURE_KINDS ||
		    !signatures_add(signatures, (enum signature_kind)kind, id, position, body))
			return false;
	}
	return !saved->failed;
}

void signatures_complete(struct signatures *signatures)
{
	pthread_mutex_lock(&signatures->lock);
	signatures->is_complete = true;
	pthread_mutex_unlock(&signatures->lock);
}

bool signatures_have_meaning(struct signatures *signatures, enum call_meaning meaning)
{
	bool found = false;

	pthread_mutex_lock(&signatures->lock);
	for (size_t i = 0; i < signatures->all.count && !found; i++)
		found = signatures->all.items[i]->kind == SIGNATURE_FUNCTION &&
			signatures->all.items[i]->meaning == meaning;
	pthread_mutex_unlock(&signatures->lock);
	return found;
}

void signature_append_names(const struct signature *signature, struct text *out)
{
	text_char(out, ' ');
	text_append(out, signature->name.text, signature->name.length);
	for (uint32_t i = 0; i < signature->count; i++) {
		text_char(out, ' ');
		text_append(out, signature->members[i].name.text,
			    signature->members[i].name.length);
	}
}

static bool names_value(const struct signatures *signatures, const struct needle *word)
{
	struct text names = { 0 };
	bool found = false;

	for (size_t i = 0; i < signatures->all.count && !found; i++) {
		const struct signature *signature = signatures->all.items[i];

		if (signature->kind == SIGNATURE_FUNCTION || signature->kind == SIGNATURE_FRAME)
			continue;
		names.length = 0;
		signature_append_names(signature, &names);
		found = needle_find(word, &names, 0) < names.length;
	}
	text_free(&names);
	return found;
}

bool signatures_may_name_value(struct signatures *signatures, const struct needle *word)
{
	const uint64_t hash = XXH3_64bits_withSeed(word->text, word->length, (uint8_t)word->fold);

	pthread_mutex_lock(&signatures->lock);
	if (signatures->is_complete && !map_get(&signatures->words, hash))
		map_set(&signatures->words, hash, 1 + names_value(signatures, word));

	const bool possible = map_get(&signatures->words, hash) != 1;

	pthread_mutex_unlock(&signatures->lock);
	return possible;
}

bool bitmask_append(const struct signature *signature, uint64_t mask, const char *separator,
		    struct text *out)
{
	bool named = false;

	for (uint32_t i = 0; i < signature->count && (mask || !named); i++) {
		const struct member *flag = &signature->members[i];

		if (flag->value ? (mask & flag->value) != flag->value : mask != 0)
			continue;
		if (named)
			text_string(out, separator);
		text_append(out, flag->name.text, flag->name.length);
		mask &= ~flag->value;
		named = true;
	}
	if (mask || !named) {
		text_string(out, named ? separator : "");
		text_string(out, "0x");
		text_hex(out, mask);
	}
	return named;
}
