// SPDX-License-Identifier: MIT
#include <argp.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/wait.h>

#include "tests/clients/app.h"

struct app app = { .gpus = 1, .threads = 1, .dispatches = 4, .workgroups = 1024 };

static const struct argp_option options[] = {
	{ "gpus", 'g', "N", 0, "Use the first N GPUs, or all for 0 (1)", 0 },
	{ "threads", 't', "N", 0, "Threads for each GPU, each with a queue (1)", 0 },
	{ "dispatches", 'n', "N", 0, "Dispatches by each thread (4)", 0 },
	{ "workgroups", 'w', "N", 0, "Workgroups of 256 in each dispatch (1024)", 0 },
	{ "kernels", 'k', "NAME,...", 0, "Kernels to take in turn (saxpy,iterate,gather,reduce)",
	  0 },
	{ "code", 'C', "FOLDER", 0, "Where TARGET.hsaco lies (../kernels from this program)", 0 },
	{ "copies", 'c', NULL, 0, "Also copy and fill memory, and check the bytes", 0 },
	{ "times", 'T', NULL, 0, "Print how long each thread's last dispatch took", 0 },
	{ "fork", 'f', NULL, 0, "Fork while work is in flight", 0 },
	{ "abandon", 'a', NULL, 0, "Exit while work is in flight", 0 },
	{ 0 },
};

static unsigned long number(const char *text, unsigned long least, struct argp_state *state)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value < least || value > UINT32_MAX)
		argp_error(state, "bad number: %s", text);
	return value;
}

static void split_kernels(char *names)
{
	for (app.kernel_count = 0; names; app.kernel_count++) {
		if (app.kernel_count == APP_MAX_KERNELS)
			errx(2, "more than %d kernels", APP_MAX_KERNELS);
		app.kernels[app.kernel_count] = strsep(&names, ",");
	}
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	if (key == 'g')
		app.gpus = number(text, 0, state);
	else if (key == 't')
		app.threads = number(text, 1, state);
	else if (key == 'n')
		app.dispatches = number(text, 0, state);
	else if (key == 'w')
		app.workgroups = number(text, 1, state);
	else if (key == 'k')
		split_kernels(text);
	else if (key == 'C')
		app.code_folder = text;
	else if (key == 'c')
		app.copies = true;
	else if (key == 'T')
		app.times = true;
	else if (key == 'f')
		app.forks = true;
	else if (key == 'a')
		app.abandons = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void app_parse(int argc, char **argv, const char *doc)
{
	static char default_kernels[] = "saxpy,iterate,gather,reduce";
	static char self[PATH_MAX], folder[PATH_MAX + 16];

	if (!realpath("/proc/self/exe", self))
		err(1, "/proc/self/exe");
	snprintf(folder, sizeof(folder), "%s/../kernels", dirname(self));
	app.code_folder = folder;
	split_kernels(default_kernels);
	argp_err_exit_status = 2;
	argp_parse(&(struct argp){ .options = options, .parser = parse_option, .doc = doc }, argc,
		   argv, 0, NULL, NULL);
}

void *app_alloc(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

char *app_read_code(const char *target, size_t *size)
{
	auto_fclose FILE *file = NULL;
	char path[2 * PATH_MAX], *code;

	snprintf(path, sizeof(path), "%s/%s.hsaco", app.code_folder, target);
	file = fopen(path, "rb");
	if (!file || fseek(file, 0, SEEK_END))
		err(1, "%s", path);
	*size = ftell(file);
	code = app_alloc(*size);
	if (fseek(file, 0, SEEK_SET) || fread(code, 1, *size, file) != *size)
		err(1, "%s", path);
	return code;
}

void app_choose_gpus(unsigned long found)
{
	if (found < MAX(app.gpus, 1))
		errx(1, "found %lu GPUs", found);
	app.gpus = app.gpus ?: found;
}

struct worker {
	pthread_t thread;
	void (*work)(unsigned int gpu);
	unsigned int gpu;
};

static void *run_worker(void *argument)
{
	const struct worker *worker = argument;

	worker->work(worker->gpu);
	return NULL;
}

void app_run(void (*work)(unsigned int gpu))
{
	size_t count = app.gpus * app.threads;
	auto_free struct worker *workers = app_alloc(count * sizeof(*workers));

	for (size_t i = 1; i < count; i++) {
		workers[i] = (struct worker){ .work = work, .gpu = i % app.gpus };
		if (pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]))
			errx(1, "cannot start a thread");
	}
	work(0);
	for (size_t i = 1; i < count; i++)
		pthread_join(workers[i].thread, NULL);
	printf("%lu dispatches on %lu GPU%s%s\n", count * app.dispatches, app.gpus,
	       app.gpus > 1 ? "s" : "", app.copies ? ", copies checked" : "");
}

void app_maybe_fork(void)
{
	pid_t child;
	int status;

	if (!app.forks)
		return;
	child = fork();
	if (!child)
		_exit(0);
	if (child < 0 || waitpid(child, &status, 0) != child || status)
		errx(1, "the child failed");
}

void app_scribble(unsigned char *bytes, size_t size, unsigned int seed)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = i % 251 + seed;
}

void app_compare(const char *what, const void *got, const void *expected, size_t size)
{
	if (memcmp(got, expected, size) != 0)
		errx(1, "%s of %zu bytes gave wrong data", what, size);
}

/* A runtime that is not shut down keeps memory where LeakSanitizer does not look. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return app.abandons;
}
