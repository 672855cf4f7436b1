// SPDX-License-Identifier: MIT
#include "tools/kfdprof/sample/profile.h"

#include <search.h>

#define WORD 4
#define MAX_CODE_WORDS BIT(30)

static uint32_t target_of(const struct program *program)
{
	return kfdprof_code_info(program->code)->target;
}

/* The first program of a target owns its disassembler. */
static const struct program *first_of_target(const struct profile *profile, uint32_t target)
{
	for (size_t i = 0; i < profile->programs.count; i++)
		if (target_of(profile->programs.items[i]) == target)
			return profile->programs.items[i];
	return NULL;
}

static void free_kernel(void *node)
{
	struct kernel *kernel = node;

	free(kernel->symbol);
	free(kernel->name);
	free(kernel->json);
	free(kernel);
}

void profile_release(struct profile *profile)
{
	for (size_t i = 0; i < profile->sites.count; i++) {
		free(profile->sites.items[i].text);
		free(profile->sites.items[i].csv);
		free(profile->sites.items[i].json);
	}
	for (; profile->programs.count; profile->programs.count--) {
		struct program *program = profile->programs.items[profile->programs.count - 1];

		if (first_of_target(profile, target_of(program)) == program)
			kfdprof_disasm_destroy(program->disasm);
		kfdprof_code_close(program->code);
		free(program->sites);
		free(program);
	}
	tdestroy(profile->kernel_tree, free_kernel);
	free(profile->kernels.items);
	free(profile->sites.items);
	free(profile->programs.items);
}

static struct kfdprof_disasm *disasm_for(struct profile *profile, uint32_t target)
{
	const struct program *owner = first_of_target(profile, target);
	struct kfdprof_disasm *disasm;
	struct kfdprof_error error;

	if (owner)
		return owner->disasm;
	if (kfdprof_disasm_create(target, &disasm, &error))
		errx(EXIT_FAILURE, "%s", error.message);
	if (!kfdprof_disasm_library(disasm))
		profile->textless_target = target;
	return disasm;
}

static struct program *add_program(struct profile *profile, struct kfdprof_code *code)
{
	const struct kfdprof_code_info *info = kfdprof_code_info(code);
	struct program *program = or_exit(calloc(1, sizeof(*program)));

	program->code = code;
	program->disasm = disasm_for(profile, info->target);
	if (info->range_count) {
		const struct kfdprof_code_range *last = &info->ranges[info->range_count - 1];

		program->first = info->ranges[0].address;
		program->words =
			MIN((last->address + last->size - program->first) / WORD, MAX_CODE_WORDS);
	}
	program->sites = or_exit(calloc(program->words + 1, sizeof(*program->sites)));
	return *list_add(&profile->programs) = program;
}

struct program *profile_program(struct profile *profile, const void *image, size_t size,
				struct kfdprof_error *error)
{
	struct kfdprof_code *code;

	for (size_t i = 0; i < profile->programs.count; i++) {
		const struct kfdprof_code_info *info =
			kfdprof_code_info(profile->programs.items[i]->code);

		if (info->image_size == size && memcmp(info->image, image, size) == 0)
			return profile->programs.items[i];
	}
	return kfdprof_code_from_memory(image, size, &code, error) ? NULL
								   : add_program(profile, code);
}

static int by_symbol(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool matches(const regex_t *filter, const char *text)
{
	return !filter || regexec(filter, text, 0, NULL, 0) == 0;
}

struct kernel *profile_kernel(struct profile *profile, const char *symbol)
{
	struct kernel **found = tfind(&symbol, &profile->kernel_tree, by_symbol);
	struct kernel *kernel;

	if (found)
		return *found;
	kernel = or_exit(calloc(1, sizeof(*kernel)));
	kernel->symbol = or_exit(strdup(symbol));
	kernel->name = or_exit(kfdprof_demangle(symbol));
	kernel->selected =
		matches(profile->filter, symbol) || matches(profile->filter, kernel->name);
	or_exit(tsearch(kernel, &profile->kernel_tree, by_symbol));
	return *list_add(&profile->kernels) = kernel;
}

static bool add_site(struct profile *profile, const struct program *program, uint64_t address)
{
	struct site site = { address, .function = kfdprof_code_symbol(program->code, address) };
	char text[KFDPROF_INSN_TEXT_SIZE];
	const uint8_t *bytes;
	size_t size;

	bytes = kfdprof_code_bytes(program->code, address, &size);
	if (!bytes)
		return false;
	kfdprof_disasm_text(program->disasm, bytes, size, text);
	site.text = or_exit(strdup(text));
	kfdprof_code_line(program->code, address, &site.source);
	*list_add(&profile->sites) = site;
	return true;
}

struct site *profile_site(struct profile *profile, struct program *program, uint64_t address)
{
	uint64_t word = (address - program->first) / WORD;

	if (word >= program->words || address % WORD)
		return NULL;
	if (unlikely(!program->sites[word])) {
		if (!add_site(profile, program, address))
			return NULL;
		program->sites[word] = profile->sites.count;
	}
	return &profile->sites.items[program->sites[word] - 1];
}

static void tally_add(struct tally *tally, const struct kfdprof_sample *sample)
{
	tally->samples++;
	tally->issued += sample->issued;
	tally->stalls[sample->stall_reason] += !sample->issued;
}

void profile_count(struct profile *profile, const struct kfdprof_sample *sample,
		   struct kernel *kernel, struct site *site)
{
	tally_add(&profile->tally, sample);
	tally_add(&kernel->tally, sample);
	if (site)
		tally_add(&site->tally, sample);
	profile->totals.no_dispatch += !sample->dispatch_id;
	profile->totals.no_code += !site;
}

void tally_merge(struct tally *sum, const struct tally *part)
{
	sum->samples += part->samples;
	sum->issued += part->issued;
	for (size_t i = 0; i < ARRAY_SIZE(sum->stalls); i++)
		sum->stalls[i] += part->stalls[i];
}
