// SPDX-License-Identifier: MIT
/* The control API: a list of rules by kernel, a few switches and the tallies. */
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/stat.h>

#include "fakekfd/hw/blocks.h"
#include "fakekfd/hw/settings.h"

struct fk_settings fk_settings;
struct fakekfd_hw_tally fk_tally;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fk_rule *rules;
static size_t rule_count, rule_capacity;
static _Atomic unsigned int kinds_in_use;
static struct fakekfd_hw_tally tally_at_reset;
static char *tally_path;
static _Thread_local bool loading;

static void load_environment(void)
{
	const char *statements = getenv("FAKEKFD_HW");
	char why[300];

	loading = true;
	if (statements && fk_script_run(statements, why, sizeof(why)))
		fk_fatal("FAKEKFD_HW: %s", why);
	loading = false;
}

/* Every setter calls this first, so that it overrides the environment. */
void fk_settings_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!loading)
		pthread_once(&once, load_environment);
}

void fk_settings_forked(void)
{
	pthread_mutex_init(&lock, NULL);
	tally_at_reset = fk_tally;
}

/* Takes over @rule.data. */
static int add_rule(const char *kernel, struct fk_rule rule)
{
	int err = -ENOMEM;

	fk_settings_load();
	rule.pattern = strdup(kernel ? kernel : "*");
	pthread_mutex_lock(&lock);
	if (rule.pattern && !array_reserve(rules, rule_capacity, rule_count + 1)) {
		rules[rule_count++] = rule;
		kinds_in_use |= BIT(rule.kind);
		err = 0;
	}
	pthread_mutex_unlock(&lock);
	if (err) {
		free(rule.pattern);
		free(rule.data);
	}
	return err;
}

void fk_rules_apply(enum fk_rule_kind kind, const struct fk_kernel *kernel,
		    void (*apply)(const struct fk_rule *rule, void *context), void *context)
{
	if (!(kinds_in_use & BIT(kind)) || kernel->built_in)
		return;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < rule_count; i++)
		if (rules[i].kind == kind && !fnmatch(rules[i].pattern, kernel->name, 0))
			apply(&rules[i], context);
	pthread_mutex_unlock(&lock);
}

static struct fakekfd_hw_tally tally_since(struct fakekfd_hw_tally before)
{
#define SINCE(field) (__atomic_load_n(&fk_tally.field, __ATOMIC_RELAXED) - before.field)
	return (struct fakekfd_hw_tally){
		SINCE(register_writes), SINCE(samples_produced), SINCE(samples_lost),
		SINCE(samples_invalid), SINCE(traced_waves),	 SINCE(traced_instructions),
	};
#undef SINCE
}

fk_export struct fakekfd_hw_tally fakekfd_hw_tally(void)
{
	struct fakekfd_hw_tally tally;

	pthread_mutex_lock(&lock);
	tally = tally_since(tally_at_reset);
	pthread_mutex_unlock(&lock);
	return tally;
}

int fk_tally_report_to(const char *path)
{
	char *copy = strdup(path);

	if (!copy)
		return -ENOMEM;
	pthread_mutex_lock(&lock);
	free(tally_path);
	tally_path = copy;
	pthread_mutex_unlock(&lock);
	return 0;
}

__attribute__((destructor)) static void report_tally(void)
{
	struct fakekfd_hw_tally tally = fakekfd_hw_tally();
	auto_fclose FILE *file = NULL;

	if (!tally_path)
		return;
	file = fopen(tally_path, "ae");
	if (!file) {
		fk_warn("cannot write the tally to %s: %m", tally_path);
		return;
	}
	fprintf(file,
		"pid=%d register_writes=%" PRIu64 " samples_produced=%" PRIu64
		" samples_lost=%" PRIu64 " samples_invalid=%" PRIu64 " traced_waves=%" PRIu64
		" traced_instructions=%" PRIu64 "\n",
		getpid(), tally.register_writes, tally.samples_produced, tally.samples_lost,
		tally.samples_invalid, tally.traced_waves, tally.traced_instructions);
}

fk_export void fakekfd_hw_reset(void)
{
	fk_settings_load();
	pthread_mutex_lock(&lock);
	for (; rule_count; rule_count--) {
		free(rules[rule_count - 1].pattern);
		free(rules[rule_count - 1].data);
	}
	kinds_in_use = 0;
	free(tally_path);
	tally_path = NULL;
	tally_at_reset = tally_since((struct fakekfd_hw_tally){ 0 });
	pthread_mutex_unlock(&lock);
	fk_settings.wrap_distance = 0;
	fk_settings.invalid_percent = 0;
	fk_settings.lossless = false;
	fk_settings.patience_ms = 0;
}

fk_export int fakekfd_hw_script(const char *statements)
{
	char why[300];
	int err;

	if (!statements)
		return -EINVAL;
	fk_settings_load();
	err = fk_script_run(statements, why, sizeof(why));
	if (err)
		fk_warn("%s", why);
	return err;
}

fk_export int fakekfd_hw_set_event(const char *kernel, const char *block, uint32_t event,
				   uint64_t total)
{
	int id = block ? fk_block_by_name(block) : -1;

	if (id < 0 || event >= FK_MAX_EVENTS)
		return -EINVAL;
	return add_rule(kernel, (struct fk_rule){ .kind = FK_RULE_EVENT,
						  .key = fk_event_key(id, event),
						  .value = total });
}

fk_export void fakekfd_hw_start_near_wrap(uint64_t distance)
{
	fk_settings_load();
	fk_settings.wrap_distance = distance;
}

fk_export int fakekfd_hw_weigh_instruction(const char *kernel, uint32_t offset, uint32_t weight)
{
	if (offset % 4)
		return -EINVAL;
	return add_rule(kernel,
			(struct fk_rule){ .kind = FK_RULE_WEIGHT, .key = offset, .value = weight });
}

fk_export int fakekfd_hw_weigh_stall(const char *kernel, enum fakekfd_stall reason, uint32_t weight)
{
	if ((unsigned int)reason >= FAKEKFD_STALL_COUNT)
		return -EINVAL;
	return add_rule(kernel,
			(struct fk_rule){ .kind = FK_RULE_STALL, .key = reason, .value = weight });
}

fk_export int fakekfd_hw_spoil_samples(uint32_t percent)
{
	if (percent > 100)
		return -EINVAL;
	fk_settings_load();
	fk_settings.invalid_percent = percent;
	return 0;
}

fk_export void fakekfd_hw_keep_samples(bool keep)
{
	fk_settings_load();
	fk_settings.lossless = keep;
}

fk_export int fakekfd_hw_replay_trace(const char *kernel, const char *path)
{
	auto_fclose FILE *file = path ? fopen(path, "re") : NULL;
	struct fk_rule rule = { .kind = FK_RULE_REPLAY };
	struct stat status;

	if (!file)
		return path ? -errno : -EINVAL;
	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return -EINVAL;
	rule.value = status.st_size;
	rule.data = malloc(rule.value);
	if (!rule.data)
		return -ENOMEM;
	if (fread(rule.data, rule.value, 1, file) != 1) {
		free(rule.data);
		return -EIO;
	}
	return add_rule(kernel, rule);
}
