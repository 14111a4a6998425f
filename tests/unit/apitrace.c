/* The apitrace loader through its interface: meanings, resume points, the store and blobs. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/grammar.h"
#include "loaders/apitrace/unsnap.h"

#include <cmocka.h>

#define CALLS 300000
#define BLOB_BYTES (9 << 20)
#define BATCH_EVENTS 7001

struct memory_store {
	struct store base;
	struct text bytes;
	bool broken;
	size_t gets;
};

/* A batch of the first pass. */
struct stretch {
	struct text resume_point, text;
};

static const struct loader *const loader = &apitrace_loader;

static struct store_key store_put(struct store *base, const void *bytes, size_t size)
{
	struct memory_store *store = (struct memory_store *)base;

	text_append(&store->bytes, bytes, size);
	return (struct store_key){ .offset = store->bytes.length - size, .size = size };
}

static struct block *store_get(struct store *base, struct store_key key)
{
	struct memory_store *store = (struct memory_store *)base;
	struct block *block = store->broken ? NULL : block_new(key.size);

	store->gets++;
	if (block)
		memcpy(block->data, store->bytes.data + key.offset, key.size);
	return block;
}

static uint8_t blob_byte(uint64_t offset)
{
	return (uint8_t)(offset * offset >> 13);
}

/* Writes an enter event up to its one argument's value. */
static void start_call(struct text *data, uint64_t id, const char *name_if_new)
{
	text_append(data, (const char[]){ RECORD_ENTER, 0 }, 2);
	text_varint(data, id);
	if (name_if_new) {
		text_sized(data, name_if_new, strlen(name_if_new));
		text_varint(data, 1);
		text_sized(data, "x", 1);
	}
	text_append(data, (const char[]){ DETAIL_ARGUMENT, 0 }, 2);
}

static void add_leave(struct text *data, uint64_t number)
{
	text_char(data, RECORD_LEAVE);
	text_varint(data, number);
	text_char(data, DETAIL_END);
}

/* Call 0 has a big blob and is left last. New functions keep coming. */
static struct text make_data(void)
{
	struct text data = { 0 };

	text_varint(&data, VERSION_THREADS);
	start_call(&data, 1000, "upload");
	text_char(&data, TYPE_BLOB);
	text_varint(&data, BLOB_BYTES);
	for (uint64_t i = 0; i < BLOB_BYTES; i++)
		text_char(&data, (char)blob_byte(i));
	text_char(&data, DETAIL_END);
	for (uint64_t i = 0; i < CALLS; i++) {
		start_call(&data, i / 1000, i % 1000 ? NULL : "call");
		text_char(&data, TYPE_UNSIGNED);
		text_varint(&data, i * i * i);
		text_char(&data, DETAIL_END);
		add_leave(&data, i + 1);
	}
	add_leave(&data, 0);
	return data;
}

static void write_gzip(int descriptor, const struct text *data)
{
	gzFile file = gzdopen(descriptor, "w1");

	assert_int_equal(gzwrite(file, data->data, (unsigned)data->length), data->length);
	assert_int_equal(gzclose(file), Z_OK);
}

/* One frame has no restart points, like brotli. */
static void write_zstd_frame(int descriptor, const struct text *data)
{
	const size_t room = ZSTD_compressBound(data->length);
	void *packed = xmalloc(room);
	const size_t size = ZSTD_compress(packed, room, data->data, data->length, 1);

	assert_int_equal(write(descriptor, packed, size), size);
	close(descriptor);
	free(packed);
}

static void append_u32(struct text *out, uint32_t value)
{
	for (uint32_t shift = 0; shift < 32; shift += 8)
		text_char(out, (char)(value >> shift));
}

/* Each chunk is a three-byte size and one literal. */
static void write_snappy(int descriptor, const struct text *data)
{
	struct text file = { 0 };

	text_string(&file, "at");
	for (size_t at = 0, size; at < data->length; at += size) {
		size = MIN(data->length - at, 1 << 20);
		append_u32(&file, (uint32_t)size + 8);
		text_append(&file,
			    (const char[]){ (char)(size | 0x80), (char)(size >> 7 | 0x80),
					    (char)(size >> 14), (char)(63 << 2) },
			    4);
		append_u32(&file, (uint32_t)size - 1);
		text_append(&file, data->data + at, size);
	}
	assert_int_equal(write(descriptor, file.data, file.length), file.length);
	close(descriptor);
	text_free(&file);
}

static struct trace *open_trace(char *path, struct memory_store *store)
{
	static const struct open_options options;
	struct trace *trace = xcalloc(1, loader->trace_size);

	*trace = (struct trace){
		.loader = loader, .catalog = catalog_new(), .options = &options, .path = path
	};
	assert_null(loader->open(trace));
	trace->store = &store->base;
	return trace;
}

static void close_trace(struct trace *trace)
{
	assert_false(trace->catalog->damaged);
	loader->close(trace);
	catalog_free(trace->catalog);
	free(trace);
}

static uint32_t print_batch(struct stream_cursor *cursor, struct text *out)
{
	static struct event events[BATCH_EVENTS];
	struct block_list blocks = { 0 };
	uint32_t count = 0;

	for (bool more = true; more && count < BATCH_EVENTS; block_list_free(&blocks)) {
		struct batch batch = { events, 0, BATCH_EVENTS - count, &blocks, .wanted = NULL };

		loader->read(cursor, &batch);
		for (size_t at = 0; at < batch.count;)
			at += loader->print(cursor->trace, events + at, batch.count - at, out);
		count += batch.count;
		more = batch.count;
	}
	return count;
}

static void check_backwards(struct trace *trace, const struct stretch *stretches, size_t count,
			    size_t step)
{
	struct stream_cursor *cursor = loader->cursor_open(trace, 0, 0);
	struct text text = { 0 };

	for (size_t i = count - 1; i < count; i -= step) {
		const struct text *point = &stretches[i].resume_point;
		struct reader saved = reader_of(point->data, point->length, false);

		text.length = 0;
		loader->restore(cursor, &saved);
		print_batch(cursor, &text);
		assert_int_equal(text.length, stretches[i].text.length);
		assert_memory_equal(text.data, stretches[i].text.data, text.length);
	}
	text_free(&text);
	loader->cursor_close(cursor);
}

static void check_blob(struct trace *trace)
{
	const uint64_t locator = 22; /* the bytes that make_data() writes before it */
	uint8_t page[5000];

	for (uint64_t offset = BLOB_BYTES - sizeof(page); offset < BLOB_BYTES; offset -= 2345678) {
		assert_int_equal(loader->read_blob(trace, locator, offset, page, sizeof(page)),
				 sizeof(page));
		for (size_t i = 0; i < sizeof(page); i++)
			assert_int_equal(page[i], blob_byte(offset + i));
	}
}

/* With what a first pass saved, any part can be read first, and a second pass changes nothing. */
static void check_reopened(char *path, struct memory_store *store, const struct text *state,
			   const struct stretch *stretches, size_t count)
{
	struct trace *trace = open_trace(path, store);
	struct reader saved = reader_of(state->data, state->length, false);
	const size_t stored = store->bytes.length;
	struct text text = { 0 };

	store->gets = 0;
	assert_true(loader->load_state(trace, &saved));
	check_backwards(trace, stretches, count, store->broken ? 15 : 1);
	check_blob(trace);
	assert_int_equal(store->gets > 0, apitrace_of(trace)->container.codec != &snappy_codec);

	struct stream_cursor *cursor = loader->cursor_open(trace, 0, 0);

	while (print_batch(cursor, &text))
		text.length = 0;
	loader->cursor_close(cursor);
	loader->save_state(trace, &text);
	assert_int_equal(text.length, state->length);
	assert_memory_equal(text.data, state->data, state->length);
	assert_int_equal(store->bytes.length, stored);
	text_free(&text);
	close_trace(trace);
}

static void check_container(void (*write_file)(int descriptor, const struct text *data))
{
	char path[] = "/tmp/tracenav-test-XXXXXX";
	struct memory_store store = { .base = { store_put, store_get } };
	struct stretch stretches[CALLS / BATCH_EVENTS + 1] = { 0 };
	struct text data = make_data(), state = { 0 };
	uint32_t calls = 0;

	write_file(mkstemp(path), &data);

	struct trace *trace = open_trace(path, &store);
	struct stream_cursor *cursor = loader->cursor_open(trace, 0, 0);

	for (size_t i = 0; i < COUNT_OF(stretches); i++) {
		loader->save(cursor, &stretches[i].resume_point);
		calls += print_batch(cursor, &stretches[i].text);
		check_backwards(trace, stretches, i + 1, 20);
	}
	assert_int_equal(calls, CALLS + 1);
	assert_non_null(strstr(text_terminate(&stretches[COUNT_OF(stretches) - 1].text),
			       "\n0 @0 upload(x = blob(9437184))\n"));
	loader->cursor_close(cursor);
	loader->save_state(trace, &state);
	close_trace(trace);
	check_reopened(path, &store, &state, stretches, COUNT_OF(stretches));
	store.broken = true;
	check_reopened(path, &store, &state, stretches, COUNT_OF(stretches));
	for (size_t i = 0; i < COUNT_OF(stretches); i++) {
		text_free(&stretches[i].resume_point);
		text_free(&stretches[i].text);
	}
	text_free(&store.bytes);
	text_free(&state);
	text_free(&data);
	unlink(path);
}

static void test_snappy_chunks(void **state)
{
	(void)state;
	check_container(write_snappy);
}

static void test_gzip_checkpoints(void **state)
{
	(void)state;
	check_container(write_gzip);
}

static void test_copied_pieces(void **state)
{
	(void)state;
	check_container(write_zstd_frame);
}

/* Random elements of every kind, with the output that they stand for. */
static void make_snappy(struct text *packed, struct text *plain)
{
	text_varint(packed, 0);
	for (uint64_t random = 1; plain->length < 200000;) {
		random = random * 6364136223846793005 + 1442695040888963407;

		const uint32_t kind = plain->length ? random >> 62 : 0;
		const size_t length = kind == 1 ? 4 + (random >> 50) % 8 : 1 + (random >> 50) % 64;
		const size_t reach = MIN(plain->length, random >> 20 & 1 ? 70 : 2047);
		const size_t distance = kind ? 1 + (random >> 30) % reach : 0;

		if (kind == 1)
			text_char(packed, (char)(distance >> 8 << 5 | (length - 4) << 2 | kind));
		else if (kind || length <= 60)
			text_char(packed, (char)((length - 1) << 2 | kind));
		else
			text_append(packed, (const char[]){ (char)(60 << 2), (char)(length - 1) },
				    2);
		for (uint32_t i = 0; i < (kind == 3 ? 4 : kind); i++)
			text_char(packed, (char)(distance >> 8 * i));
		for (size_t i = 0; i < length; i++) {
			text_char(plain, kind ? plain->data[plain->length - distance]
					      : (char)(random >> i | 1));
			text_append(packed, plain->data + plain->length - 1, !kind);
		}
	}
}

static void test_snappy(void **state)
{
	struct text packed = { 0 }, wanted = { 0 };
	size_t salvaged = 0;

	(void)state;
	make_snappy(&packed, &wanted);
	for (size_t size = packed.length % 997; size <= packed.length; size += 997) {
		struct block *block = block_new(size), *plain = block_new(wanted.length);
		const size_t before = salvaged;

		memcpy(block->data, packed.data, size);
		salvaged = unsnap_salvage(block, plain);
		assert_true(salvaged > before);
		assert_memory_equal(plain->data, wanted.data, salvaged);
		block_unref(block);
		block_unref(plain);
	}
	assert_int_equal(salvaged, wanted.length);
	text_free(&packed);
	text_free(&wanted);
}

static void test_meanings(void **state)
{
	static const struct {
		const char *name;
		enum call_meaning meaning;
	} cases[] = {
		{ "glXSwapBuffers", MEANS_FRAME_END },
		{ "IDXGISwapChain1::Present1", MEANS_FRAME_END },
		{ "IDirect3DDevice9Ex::GetRenderTargetData", MEANS_FRAME_END },
		{ "glFinish", MEANS_NOTHING },
		{ "glMultiDrawElementsIndirect", MEANS_DRAW },
		{ "glDrawRangeElementsBaseVertex", MEANS_DRAW },
		{ "glDrawBuffers", MEANS_NOTHING },
		{ "glClear", MEANS_DRAW },
		{ "glClearBufferfv", MEANS_NOTHING },
		{ "glEnd", MEANS_DRAW },
		{ "glEndList", MEANS_NOTHING },
		{ "glBlitFramebufferEXT", MEANS_DRAW },
		{ "IDirect3DDevice9::DrawIndexedPrimitiveUP", MEANS_DRAW },
		{ "ID3D11DeviceContext1::DrawIndexed", MEANS_DRAW },
		{ "ID3D11DeviceContext::ClearRenderTargetView", MEANS_NOTHING },
		{ "glStringMarkerGREMEDY", MEANS_MARKER },
		{ "glIsEnabled", MEANS_ROUTINE },
		{ "wglGetProcAddress", MEANS_ROUTINE },
		{ "glGetError", MEANS_ERROR_QUERY },
		{ "glGetIntegerv", MEANS_NOTHING },
		{ "gl", MEANS_NOTHING },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (meaning_of_function(cases[i].name, NULL) != cases[i].meaning)
			fail_msg("%s", cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_snappy_chunks), cmocka_unit_test(test_gzip_checkpoints),
		cmocka_unit_test(test_copied_pieces), cmocka_unit_test(test_snappy),
		cmocka_unit_test(test_meanings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
