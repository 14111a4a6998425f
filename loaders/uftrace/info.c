#include "loaders/uftrace/info.h"

#include <errno.h>
#include <math.h>
#include <sys/wait.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "loaders/uftrace/parse.h"
#include "loaders/uftrace/record.h"
#include "loaders/uftrace/window.h"

#define HEADER_BYTES 40
#define FILE_VERSION 4
/* No machine has been up for the 31 years since the epoch that this is. */
#define EARLIEST_UNIX_TIME (NANOSECONDS_PER_SECOND * NANOSECONDS_PER_SECOND)

const char *uftrace_info_value(const struct uftrace_info *info, const char *key, const char *prefix)
{
	for (size_t i = 0; i < info->lines.count; i++) {
		const struct info_line *line = &info->lines.items[i];

		if (!strcmp(line->key, key) && after_prefix(line->value, prefix))
			return line->value + strlen(prefix);
	}
	return "";
}

const char *uftrace_info_option(const struct uftrace_info *info, const char *name)
{
	const char *value = "";

	for (const char *at = uftrace_info_value(info, "cmdline", ""); (at = strstr(at, " --"));) {
		const size_t length = strcspn(at += strlen(" --"), "= ");

		/* getopt takes a name that is cut short, and the last of several. */
		if (length >= 3 && at[length] && !strncmp(at, name, length))
			value = at + length + 1;
	}
	return value;
}

static bool has_line(const struct uftrace_info *info, const char *key)
{
	for (size_t i = 0; i < info->lines.count; i++) {
		if (!strcmp(info->lines.items[i].key, key))
			return true;
	}
	return false;
}

/* With no header: the first record's magic number gives the byte order. */
static void guess_header(struct uftrace_info *info, const struct folder *folder)
{
	info->word_size = 8;
	info->features = FEATURE_RELATIVE_SYMBOLS;
	info->max_stack = UINT16_MAX;
	for (size_t i = 0; i < folder->files.count; i++) {
		const struct folder_file *file = &folder->files.items[i];
		uint8_t bytes[RECORD_BYTES];

		if (uftrace_file_number(file->name, "") < 0 ||
		    input_read(file->input, 0, bytes, sizeof(bytes)) < sizeof(bytes))
			continue;

		const struct uftrace_record little = record_at(bytes, false),
					    big = record_at(bytes, true);

		info->big_endian = record_is_sound(big) &&
				   (!record_is_sound(little) || big.time < little.time);
		if (record_is_sound(little) || record_is_sound(big))
			return;
	}
}

static bool has_promised_lines(const struct uftrace_info *info, uint64_t mask)
{
	/* By bit of the mask. The build id may be empty, and the specs are a group of any size. */
	static const char *const keys[] = {
		"exename", NULL,	  "exit_status",  "cmdline",	     "cpuinfo",
		"meminfo", "osinfo",	  "taskinfo",	  "usageinfo",	     "loadinfo",
		NULL,	   "record_date", "pattern_type", "uftrace_version",
	};

	for (size_t bit = 0; bit < COUNT_OF(keys); bit++) {
		if (keys[bit] && mask >> bit & 1 && !has_line(info, keys[bit]))
			return false;
	}
	return info->lines.count;
}

static void read_lines(struct uftrace_info *info, struct input *input, struct catalog *catalog)
{
	struct line_reader lines = line_reader_of(catalog, input, 32768);

	lines.next = HEADER_BYTES;
	for (const char *line; (line = line_reader_next(&lines));) {
		const char *colon = strchr(line, ':');

		/* A command line can hold newlines, so a line with no key is no damage. */
		if (!colon || after_prefix(colon, ":lines="))
			continue;
		if (info->lines.count == LIMIT_UFTRACE_INFO_LINES) {
			line_reader_reject(&lines);
			break;
		}
		*ARRAY_ADD(&info->lines) = (struct info_line){
			arena_strndup(&info->arena, line, (size_t)(colon - line)),
			arena_strndup(&info->arena, colon + 1, strlen(colon + 1)),
		};
	}
	line_reader_free(&lines);
}

static bool is_header(const uint8_t *header)
{
	const uint8_t order = header[14], class = header[15];

	return !memcmp(header, UFTRACE_MAGIC, sizeof(UFTRACE_MAGIC)) &&
	       (order == 1 || order == 2) && (class == 1 || class == 2);
}

struct error *uftrace_info_read(struct uftrace_info *info, const struct folder *folder,
				struct catalog *catalog)
{
	struct input *input = uftrace_folder_find(folder, "info");
	uint8_t header[HEADER_BYTES];

	if (!input) {
		uftrace_folder_lacks(folder, catalog, "info",
				     _("the recording was interrupted or is still running, "
				       "and arguments cannot be decoded"));
		guess_header(info, folder);
		return NULL;
	}

	const size_t size = input_read(input, 0, header, sizeof(header));

	if (size < sizeof(header) && errno) {
		catalog_damage_error(catalog, error_from_errno(input->path));
		guess_header(info, folder);
		return NULL;
	}
	if (size < sizeof(header) || !is_header(header)) {
		catalog_damage(catalog, input->path, 0,
			       _("the header is cut short or overwritten"));
		guess_header(info, folder);
		read_lines(info, input, catalog);
		return NULL;
	}
	info->big_endian = header[14] == 2;

	const uint32_t version = load_u32(header + 8, info->big_endian);

	if (version != FILE_VERSION)
		return error_new(_("%s: uftrace file version %u is not supported, only version %d"),
				 input->path, version, FILE_VERSION);
	info->word_size = header[15] * 4;
	info->features = load_u64(header + 16, info->big_endian);
	info->max_stack = info->features & FEATURE_MAX_STACK
				  ? load_u16(header + 32, info->big_endian)
				  : DEPTH_MODULUS;
	read_lines(info, input, catalog);
	info->complete = has_promised_lines(info, load_u64(header + 24, info->big_endian));
	info->is_emulated = has_line(info, "uftrace_version") &&
			    !*uftrace_info_value(info, "uftrace_version", "") &&
			    !*uftrace_info_value(info, "exename", "");
	if (!info->complete)
		catalog_damage(catalog, input->path, input->size,
			       _("lines are missing, so arguments may not be decoded"));
	return NULL;
}

void uftrace_info_free(struct uftrace_info *info)
{
	free(info->lines.items);
	arena_free(&info->arena);
}

/* Reads the TIME of "-t TIME" as it was typed, so with units such as "US" or "msec" too. */
static int64_t parse_threshold(const char *text)
{
	static const struct {
		const char *unit;
		double nanoseconds;
	} units[] = { { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { "m", 60e9 } };
	char *unit;
	double value = strtod(text, &unit);

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (!strncasecmp(unit, units[i].unit, strlen(units[i].unit))) {
			value *= units[i].nanoseconds;
			break;
		}
	}
	return value > 0 && value < 1e18 ? llround(value) : 0;
}

static int64_t read_time_filter(const struct folder *folder, struct catalog *catalog)
{
	struct input *input = uftrace_folder_find(folder, "default.opts");
	int64_t threshold = 0;

	if (!input)
		return 0;

	struct line_reader lines = line_reader_of(catalog, input, 256);

	for (const char *line; (line = line_reader_next(&lines));) {
		const char *option = strstr(line, "-t ");

		if (option)
			threshold = parse_threshold(option + strlen("-t "));
	}
	line_reader_free(&lines);
	return threshold;
}

static const char *clock_name(const struct uftrace_info *info, int64_t start)
{
	const char *name = uftrace_info_option(info, "clock");

	if (info->is_emulated || start >= EARLIEST_UNIX_TIME)
		return "realtime";
	return after_prefix(name, "boot")	? "boot"
	       : after_prefix(name, "mono_raw") ? "mono_raw"
						: "mono";
}

void uftrace_info_set_times(struct uftrace_info *info, const struct folder *folder, int64_t start,
			    struct trace *trace)
{
	const char *offset = uftrace_info_value(info, "utc_offset", "");

	info->clock = clock_name(info, start);
	trace->clock = CLOCK_KIND_NANOSECONDS;
	trace->to_monotonic.known = after_prefix(info->clock, "mono");
	/* The recorder may work its offset out from the monotonic clock, whichever one it used. */
	trace->to_unix.known = !strcmp(info->clock, "realtime") ||
			       scan_seconds(offset, strchr(offset, '\0'), &trace->to_unix.offset);
	trace->shortest_wait = read_time_filter(folder, trace->catalog);
}

bool uftrace_info_has_filters(const struct uftrace_info *info)
{
	static const char *const options[] = {
		" -F",	   " -N",	   " -C",	" -t",	      " -T",
		" -L",	   " -Z",	   " -P",	" -U",	      "filter",
		"trace=",  "--trace",	   "--notrace", "--trigger",  "--disable",
		"--patch", "--no-libcall", "--signal",	"--opt-file",
	};
	const char *command = uftrace_info_value(info, "cmdline", "");

	for (size_t i = 0; i < COUNT_OF(options); i++) {
		if (strstr(command, options[i]))
			return true;
	}
	return false;
}

static void describe_exit(const struct uftrace_info *info, struct fact_sink *sink)
{
	const char *text = uftrace_info_value(info, "exit_status", "");
	const int status = (int)strtol(text, NULL, 10);
	char *ending;

	if (!*text)
		return;
	if (status < 0)
		ending = xstrdup("unknown");
	else if (WIFSIGNALED(status))
		ending = xasprintf("killed by signal %d", WTERMSIG(status));
	else
		ending = xasprintf("exited with code %d", WEXITSTATUS(status));
	sink_fact(sink, "exit_status", ending);
	free(ending);
}

static void describe_features(const struct uftrace_info *info, struct fact_sink *sink)
{
	static const char *const names[] = {
		"library-calls",  "tasks",	   "kernel",
		"arguments",	  "return-values", "relative-symbols",
		"max-stack",	  "events",	   "perf-events",
		"auto-arguments", "debug-info",	   "estimated-exits",
		"symbol-sizes",	  "callsites",
	};
	struct text list = { 0 };

	for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
		if (info->features >> bit & 1)
			text_printf(&list, "%s%s", list.length ? " " : "", names[bit]);
	}
	sink_fact(sink, "features", text_terminate(&list));
	text_free(&list);
}

static void describe_lines(const struct uftrace_info *info, struct fact_sink *sink)
{
	static const struct {
		const char *fact, *key, *prefix;
	} facts[] = {
		{ "program", "exename", "" },
		{ "build_id", "build_id", "" },
		{ "command", "cmdline", "" },
		{ "recorded", "record_date", "" },
		{ "elapsed", "elapsed_time", "" },
		{ "hostname", "osinfo", "hostname=" },
		{ "kernel", "osinfo", "kernel=" },
		{ "distribution", "osinfo", "distro=" },
		{ "cpu", "cpuinfo", "desc=" },
		{ "cpu_count", "cpuinfo", "nr_cpus=" },
		{ "memory", "meminfo", "" },
		{ "load", "loadinfo", "" },
		{ "user_seconds", "usageinfo", "usrtime=" },
		{ "system_seconds", "usageinfo", "systime=" },
		{ "context_switches", "usageinfo", "ctxsw=" },
		{ "max_rss_kb", "usageinfo", "maxrss=" },
		{ "page_faults", "usageinfo", "pagefault=" },
		{ "disk_operations", "usageinfo", "iops=" },
		{ "arguments", "argspec", "" },
		{ "return_values", "retspec", "" },
		{ "sysctl", "sysctl", "" },
	};

	for (size_t i = 0; i < COUNT_OF(facts); i++) {
		const char *value = uftrace_info_value(info, facts[i].key, facts[i].prefix);
		const size_t length = strlen(value);
		const size_t quote = length > 1 && value[0] == '"' && value[length - 1] == '"';

		if (length)
			sink->fact(sink, facts[i].fact, value + quote, length - 2 * quote);
	}
}

void uftrace_info_describe(const struct uftrace_info *info, const struct trace *trace,
			   struct fact_sink *sink)
{
	const char *version = uftrace_info_value(info, "uftrace_version", "");
	struct text text = { 0 };

	if (info->is_emulated)
		text_string(&text, "QEMU's uftrace plugin");
	else
		text_printf(&text, "uftrace%s%s", *version ? " " : "", version);
	sink_fact(sink, "recorder", text_terminate(&text));
	describe_lines(info, sink);
	describe_exit(info, sink);
	sink_fact(sink, "byte_order", info->big_endian ? "big-endian" : "little-endian");
	sink_fact(sink, "word_size", info->word_size == 4 ? "32-bit" : "64-bit");
	sink_fact(sink, "clock", info->clock);
	describe_features(info, sink);
	if (info->features & FEATURE_ESTIMATED_EXITS)
		sink_fact(sink, "exit_times", "estimated by the recorder, not measured");
	if (trace->shortest_wait) {
		text.length = 0;
		text_signed(&text, trace->shortest_wait);
		sink_fact(sink, "time_filter_ns", text_terminate(&text));
	}
	text_free(&text);
}
