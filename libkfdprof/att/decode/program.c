// SPDX-License-Identifier: MIT
#include "libkfdprof/att/decode/program.h"

#include "common/util.h"

#define PAGE_SITES 32
#define LOAD_ALIGNMENT 4096
#define PRELOAD_HEADER 256 /* code that is skipped where the GPU preloads kernel arguments */

/* A code object under one id. Its sites lie in pages, one site for each word of code. */
struct kp_object {
	struct kp_object *next;
	struct kp_program *program;
	const struct kfdprof_code *code; /* NULL if there is none for the id so far */
	uint64_t id;
	uint64_t origin;
	struct kp_site **pages;
	size_t page_count;
};

int kp_program_add(struct kp_program *program, struct kp_source source)
{
	for (size_t i = 0; i < program->source_count; i++)
		if (source.id && program->sources[i].id == source.id)
			return -EEXIST;
	if (array_reserve(program->sources, program->source_capacity, program->source_count + 1))
		return -ENOMEM;
	program->sources[program->source_count++] = source;
	return 0;
}

void kp_program_forget_guesses(struct kp_program *program)
{
	for (size_t i = 0; i < program->source_count; i++)
		program->sources[i].guessed_address = 0;
}

void kp_program_free(struct kp_program *program)
{
	for (struct kp_object *object = program->objects, *next; object; object = next) {
		next = object->next;
		for (size_t i = 0; i < object->page_count; i++)
			free(object->pages[i]);
		free(object->pages);
		free(object);
	}
	free(program->sources);
}

static void *allocate(struct kp_program *program, size_t count, size_t size)
{
	void *memory = calloc(count, size);

	program->out_of_memory |= !memory;
	return memory;
}

static void attach_code(struct kp_object *object, const struct kfdprof_code *code)
{
	const struct kfdprof_code_info *info = code ? kfdprof_code_info(code) : NULL;
	const struct kfdprof_code_range *last;
	size_t pages;

	object->code = code;
	if (!info || !info->range_count)
		return;
	last = &info->ranges[info->range_count - 1];
	object->origin = info->ranges[0].address;
	pages = (last->address + last->size - object->origin) / 4 / PAGE_SITES + 1;
	object->pages = allocate(object->program, pages, sizeof(struct kp_site *));
	object->page_count = object->pages ? pages : 0;
}

/* Objects with an id are told apart by it, and the others by their code. */
static bool is_object(const struct kp_object *object, uint64_t id, const struct kfdprof_code *code)
{
	return object->id == id && (id || object->code == code);
}

static const struct kfdprof_code *code_with_id(const struct kp_program *program, uint64_t id)
{
	for (size_t i = 0; i < program->source_count; i++)
		if (program->sources[i].id == id)
			return program->sources[i].code;
	return NULL;
}

static struct kp_object *get_object(struct kp_program *program, uint64_t id,
				    const struct kfdprof_code *code)
{
	struct kp_object **link = &program->objects, *object;

	if (program->last_hit && is_object(program->last_hit, id, code))
		return program->last_hit;
	for (; *link; link = &(*link)->next)
		if (is_object(*link, id, code))
			return program->last_hit = *link;
	object = allocate(program, 1, sizeof(*object));
	if (!object)
		return NULL;
	*object = (struct kp_object){ .program = program, .id = id };
	if (id && !code_with_id(program, id) && program->opts->find_code)
		code = program->opts->find_code(program->opts->user, id);
	attach_code(object, code);
	return *link = object;
}

/* Whether a wave could start at @address. Without symbols, any code will do. */
static bool is_entry(const struct kfdprof_code *code, uint64_t address)
{
	const struct kfdprof_symbol *symbol = kfdprof_code_symbol(code, address);
	size_t size;

	if (!symbol)
		return !kfdprof_code_info(code)->symbol_count &&
		       kfdprof_code_bytes(code, address, &size);
	return address == symbol->address || address == symbol->address + PRELOAD_HEADER;
}

static bool describes(const struct kp_mapping *mapping, const struct kp_source *source)
{
	uint64_t size = kfdprof_code_info(source->code)->load_size;

	if (source->load_address)
		return source->load_address == mapping->base;
	return (uint32_t)mapping->size == size ||
	       (uint32_t)mapping->size == ROUND_UP(size, LOAD_ALIGNMENT);
}

/* How strongly the markers suggest that @pc lies in @source, which has no id: 0 to 3. */
static int likeness(const struct kp_markers *markers, const struct kp_source *source,
		    const struct kfdprof_att_pc *pc)
{
	bool starts_there = is_entry(source->code, pc->address), is_another = false;

	for (size_t i = 0; i < markers->count; i++) {
		const struct kp_mapping *mapping = &markers->mappings[i];

		if (!describes(mapping, source))
			continue;
		if (mapping->id == pc->code_id)
			return source->load_address ? 3 : 2 * starts_there;
		is_another = true;
	}
	return starts_there && !is_another;
}

static const struct kfdprof_code *recognise(const struct kp_program *program,
					    const struct kfdprof_att_pc *pc)
{
	const struct kfdprof_code *code = NULL;
	int best = 0;

	for (size_t i = 0; i < program->source_count; i++) {
		const struct kp_source *source = &program->sources[i];
		int score = source->id ? 0 : likeness(program->markers, source, pc);

		if (score > best) {
			best = score;
			code = source->code;
		}
	}
	return code;
}

/* The only load address at which a kernel would start at GPU address @entry, or 0. */
static uint64_t guess_load_address(const struct kfdprof_code *code, uint64_t entry)
{
	const struct kfdprof_code_info *info = kfdprof_code_info(code);
	uint64_t found = 0;

	if (!info->symbol_count && info->range_count)
		found = entry - info->ranges[0].address;
	for (uint64_t skip = 0; skip <= PRELOAD_HEADER && !found; skip += PRELOAD_HEADER) {
		for (size_t i = 0; i < info->symbol_count; i++) {
			const struct kfdprof_symbol *symbol = &info->symbols[i];
			uint64_t base = entry - skip - symbol->address;

			if (!symbol->descriptor || symbol->size <= skip || base % LOAD_ALIGNMENT)
				continue;
			if (found)
				return 0;
			found = base;
		}
	}
	return found % LOAD_ALIGNMENT ? 0 : found;
}

static const struct kp_source *source_at(struct kp_program *program, uint64_t address)
{
	for (size_t i = 0; i < program->source_count; i++) {
		const struct kp_source *source = &program->sources[i];
		uint64_t base = source->load_address ?: source->guessed_address;

		if (base && address - base < kfdprof_code_info(source->code)->load_size)
			return source;
	}
	for (size_t i = 0; i < program->source_count && !program->markers->enabled; i++) {
		struct kp_source *source = &program->sources[i];

		if (source->id || source->load_address || source->guessed_address)
			continue;
		source->guessed_address = guess_load_address(source->code, address);
		if (source->guessed_address)
			return source;
	}
	return NULL;
}

static struct kp_object *locate(struct kp_program *program, struct kfdprof_att_pc *pc)
{
	const struct kp_source *source;
	struct kp_object *object;

	if (pc->code_id) {
		object = get_object(program, pc->code_id, NULL);
		if (object && !object->code)
			attach_code(object,
				    code_with_id(program, pc->code_id) ?: recognise(program, pc));
	} else {
		source = pc->address ? source_at(program, pc->address) : NULL;
		object = source ? get_object(program, 0, source->code) : NULL;
		if (object)
			pc->address -= source->load_address ?: source->guessed_address;
	}
	pc->code = object ? object->code : NULL;
	return pc->code ? object : NULL;
}

struct kp_object *kp_program_locate(struct kp_program *program, struct kfdprof_att_pc *pc)
{
	kp_markers_revisit(program->markers, pc);
	if (program->markers->doubled_sizes) {
		struct kfdprof_att_pc reread = kp_markers_reread(program->markers, *pc);
		struct kp_object *object = locate(program, &reread);

		/* Unless there is code to bear that reading out, the markers stand as written. */
		if (object) {
			*pc = reread;
			return object;
		}
	}
	return locate(program, pc);
}

uint16_t kp_categories_of(enum kfdprof_insn_class kind)
{
	switch (kind) {
	case KFDPROF_INSN_BRANCH:
		return BIT(KFDPROF_ATT_JUMP) | BIT(KFDPROF_ATT_NEXT);
	case KFDPROF_INSN_IMMEDIATE:
		return BIT(KFDPROF_ATT_IMMEDIATE) | BIT(KFDPROF_ATT_MESSAGE);
	case KFDPROF_INSN_VMEM:
		return BIT(KFDPROF_ATT_VMEM) | BIT(KFDPROF_ATT_FLAT);
	default:
		return kp_class_has_token(kind) ? BIT(kind) : 0;
	}
}

static bool has_timing_rule(enum kfdprof_insn_role role)
{
	return role == KFDPROF_ROLE_BARRIER_WAIT || role == KFDPROF_ROLE_MFMA_SCALE ||
	       role == KFDPROF_ROLE_MOV_B64;
}

struct kp_site *kp_site_at(struct kp_object *object, uint64_t address)
{
	uint64_t word = (address - object->origin) / 4;
	struct kp_site **page, *site;
	struct kfdprof_insn insn;

	if (address % 4 || word / PAGE_SITES >= object->page_count)
		return NULL;
	page = &object->pages[word / PAGE_SITES];
	if (!*page && !(*page = allocate(object->program, PAGE_SITES, sizeof(**page))))
		return NULL;
	site = &(*page)[word % PAGE_SITES];
	if (site->object)
		return site;
	if (kfdprof_code_insn(object->code, address, &insn))
		return NULL;
	site->object = object;
	site->site.pc = (struct kfdprof_att_pc){ object->code, object->id, address };
	site->site.insn = insn;
	site->plain_matches = has_timing_rule(insn.role) ? 0 : kp_categories_of(insn.kind);
	return site;
}

struct kp_site *kp_site_after(const struct kp_site *site, bool jumped)
{
	const struct kfdprof_insn *insn = &site->site.insn;
	int32_t step = jumped && insn->kind == KFDPROF_INSN_BRANCH ? insn->branch : insn->size;

	return kp_site_at(site->object, site->site.pc.address + step);
}

struct kp_site *kp_site_traced(struct kp_site *site)
{
	while (site && !kp_class_has_token(site->site.insn.kind))
		site = kp_site_after(site, false);
	return site;
}

const struct kp_site *kp_program_next_site(const struct kp_program *program,
					   const struct kp_site *site)
{
	const struct kp_object *object = site ? site->object : program->objects;
	uint64_t word = site ? (site->site.pc.address - object->origin) / 4 + 1 : 0;

	for (; object; object = object->next, word = 0) {
		for (; word / PAGE_SITES < object->page_count; word++) {
			const struct kp_site *page = object->pages[word / PAGE_SITES];

			if (!page)
				word |= PAGE_SITES - 1;
			else if (page[word % PAGE_SITES].site.cost.hits)
				return &page[word % PAGE_SITES];
		}
	}
	return NULL;
}
