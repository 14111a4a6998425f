#include "loaders/perf/sample.h"

static inline uint64_t take_if(struct reader *body, bool is_there)
{
	return is_there ? reader_u64(body) : 0;
}

static inline void take_task(struct reader *body, uint64_t fields, struct perf_sample *sample)
{
	sample->pid = fields & SAMPLE_TID ? (int32_t)reader_u32(body) : TID_NONE;
	sample->tid = fields & SAMPLE_TID ? (int32_t)reader_u32(body) : TID_NONE;
}

static inline void take_ids_and_cpu(struct reader *body, uint64_t fields,
				    struct perf_sample *sample)
{
	take_if(body, fields & SAMPLE_ID);
	take_if(body, fields & SAMPLE_STREAM_ID);
	sample->cpu = CPU_NONE;
	if (fields & SAMPLE_CPU) {
		const uint32_t cpu = reader_u32(body);

		sample->cpu = cpu < LIMIT_CPUS ? (uint16_t)cpu : CPU_NONE;
		reader_u32(body);
	}
}

/* Counters without ids cannot be told apart, and are only stepped over. */
static void take_counters(struct reader *body, uint64_t format, struct perf_sample *sample)
{
	const uint32_t times =
		(format & READ_TIME_ENABLED ? 8 : 0) + (format & READ_TIME_RUNNING ? 8 : 0);
	const uint64_t count = format & READ_GROUP ? reader_u64(body) : 1;

	if (format & READ_GROUP)
		reader_bytes(body, times);
	sample->counter_id_at = 8 + (format & READ_GROUP ? 0 : times);
	sample->counter_bytes =
		sample->counter_id_at + (format & READ_ID ? 8 : 0) + (format & READ_LOST ? 8 : 0);
	sample->counters = reader_bytes(body, MIN(count, UINT16_MAX) * sample->counter_bytes);
	sample->counter_count = format & READ_ID ? (uint32_t)count : 0;
}

bool perf_read_sample(const struct perf_file *file, const struct perf_attribute *attribute,
		      const struct perf_record *record, struct perf_sample *sample)
{
	const uint64_t fields = attribute->sample_type;
	struct reader body = perf_record_body(file, record);

	sample->attribute = attribute;
	sample->counter_count = sample->chain_length = 0;
	sample->raw = span_of("", 0);
	take_if(&body, fields & SAMPLE_IDENTIFIER);
	sample->ip = take_if(&body, fields & SAMPLE_IP);
	take_task(&body, fields, sample);
	take_if(&body, fields & SAMPLE_TIME);
	sample->address = take_if(&body, fields & SAMPLE_ADDRESS);
	take_ids_and_cpu(&body, fields, sample);
	sample->period = fields & SAMPLE_PERIOD ? reader_u64(&body) : attribute->period;
	if (fields & SAMPLE_COUNTERS)
		take_counters(&body, attribute->read_format, sample);
	if (fields & SAMPLE_CHAIN) {
		const uint64_t length = reader_u64(&body);

		sample->chain_length = (uint32_t)MIN(length, UINT16_MAX);
		sample->chain = reader_bytes(&body, (uint64_t)sample->chain_length * 8);
	}
	if (fields & SAMPLE_RAW) {
		const uint32_t size = reader_u32(&body);

		sample->raw = span_of(reader_bytes(&body, size), size);
	}
	sample->size = (uint32_t)body.position + RECORD_HEADER_BYTES;
	return !body.failed;
}

void perf_read_trailer(const struct perf_file *file, const struct perf_attribute *attribute,
		       const struct perf_record *record, struct perf_sample *sample)
{
	const uint64_t fields = attribute->has_trailer ? attribute->sample_type : 0;
	struct reader trailer = reader_of(record->bytes + record->size - attribute->trailer_bytes,
					  attribute->trailer_bytes, file->big_endian);

	*sample = (struct perf_sample){ .attribute = attribute };
	take_task(&trailer, fields, sample);
	take_if(&trailer, fields & SAMPLE_TIME);
	take_ids_and_cpu(&trailer, fields, sample);
}
