/* replay HARNESS FILE...: runs inputs, named by absolute paths, through a harness with no fuzzer.
 */
#include <stdio.h>

#include "tests/fuzz/harness.h"

int main(int count, char **arguments)
{
	const struct harness *harness = harness_start(count > 1 ? arguments[1] : NULL);
	struct inputs inputs = { 0 };

	inputs_init(&inputs);
	for (int i = 2; i < count; i++) {
		struct input *input;
		struct block *block = NULL;
		struct error *error = inputs_add(&inputs, arguments[i], &input);

		if (error || (error = input_read_all(input, &block)))
			fatal(error->message);
		puts(arguments[i]);
		(void)fflush(stdout);
		harness->run(block->data, block->size);
		block_unref(block);
	}
	inputs_free(&inputs);
	return 0;
}
