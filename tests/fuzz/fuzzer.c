/* What libFuzzer calls. $TRACENAV_FUZZ_HARNESS names the harness. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct harness *harness;

	if (!harness) {
		harness = harness_start(getenv("TRACENAV_FUZZ_HARNESS"));
		fatal_set_hook(abort); /* or the input would be lost */
	}
	harness->run(data, size);
	return 0;
}
