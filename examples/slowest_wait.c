// SPDX-License-Identifier: MIT
/* Prints the longest wait of a thread trace, and what it waited for: slowest_wait TRACE CODE */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <kfdprof/decoder.h>

struct slowest {
	struct kfdprof_att_inst wait;
	const struct kfdprof_att_site *newest_access;
	size_t accesses;
};

static int consider(void *user, struct kfdprof_att_wave *wave, const struct kfdprof_att_wait *wait)
{
	struct slowest *slowest = user;

	(void)wave;
	if (wait->inst->duration > slowest->wait.duration) {
		slowest->wait = *wait->inst;
		slowest->newest_access = wait->released[wait->released_count - 1].site;
		slowest->accesses = wait->released_count;
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct slowest slowest = { 0 };
	struct kfdprof_decoder_opts opts = { .size = sizeof(opts),
					     .user = &slowest,
					     .wait = consider };
	struct kfdprof_decoder *decoder;
	struct kfdprof_error error;
	struct kfdprof_code *code;

	if (argc != 3)
		errx(2, "give a trace and its code object");
	if (kfdprof_code_open(argv[2], &code, &error) ||
	    kfdprof_decoder_create(&opts, &decoder, &error) ||
	    kfdprof_decoder_add_code(decoder, code, 0, 0, &error) ||
	    kfdprof_decoder_read(decoder, argv[1], &error))
		errx(1, "%s", error.message);

	if (slowest.accesses)
		printf("%" PRId32 " clocks at %#" PRIx64 ", for %zu accesses up to %#" PRIx64 "\n",
		       slowest.wait.duration, slowest.wait.site->pc.address, slowest.accesses,
		       slowest.newest_access->pc.address);
	else
		puts("no wave waited for memory");
	kfdprof_decoder_destroy(decoder);
	kfdprof_code_close(code);
	return 0;
}
