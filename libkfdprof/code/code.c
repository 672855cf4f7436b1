// SPDX-License-Identifier: MIT
#include "libkfdprof/code/code.h"

#include "common/api.h"
#include "libkfdprof/gfx/processor.h"

#define MAX_IMAGE_SIZE (UINT64_C(4) << 30)

const void *kp_last_at_or_before(const void *array, size_t count, size_t size, size_t offset,
				 uint64_t address)
{
	const char *elements = array;
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (*(const uint64_t *)(elements + middle * size + offset) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? elements + (low - 1) * size : NULL;
}

static bool starts_with(const void *image, size_t size, const char *magic)
{
	return size >= strlen(magic) && memcmp(image, magic, strlen(magic)) == 0;
}

static int check_header(const void *image, size_t size, struct kfdprof_error *error)
{
	Elf64_Ehdr header;

	if (starts_with(image, size, "__CLANG_OFFLOAD_BUNDLE__") ||
	    starts_with(image, size, "CCOB"))
		return failure(
			error, -EINVAL,
			"an offload bundle, not a code object; clang-offload-bundler unpacks it");
	if (!starts_with(image, size, ELFMAG))
		return failure(error, -EINVAL, "not an ELF file");
	if (size < sizeof(header))
		return failure(error, -EINVAL, "the ELF header is cut short");
	memcpy(&header, image, sizeof(header));
	if (header.e_machine != EM_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return failure(error, -EINVAL, "an ELF file, but not for an AMD GPU");
	return 0;
}

static int add_range(struct kfdprof_code *code, uint64_t address, uint64_t offset, uint64_t size,
		     struct kfdprof_error *error)
{
	struct kfdprof_code_info *info = &code->info;

	if (!size)
		return 0;
	if (offset > info->image_size || size > info->image_size - offset || address + size < size)
		return failure(error, -EINVAL, "the file is cut short: its code lies past its end");
	if (array_reserve(code->ranges, code->range_capacity, info->range_count + 1))
		return no_memory(error);
	code->ranges[info->range_count++] =
		(struct kfdprof_code_range){ address, size, code->image + offset };
	return 0;
}

static int read_sections(struct kfdprof_code *code, struct kfdprof_error *error)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int err = 0;

	while (!err && (section = elf_nextscn(code->elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
		    header.sh_flags & SHF_EXECINSTR)
			err = add_range(code, header.sh_addr, header.sh_offset, header.sh_size,
					error);
	return err;
}

/* Segments say where the code is only when no section does: they take in padding and headers. */
static int read_segments(struct kfdprof_code *code, struct kfdprof_error *error)
{
	bool need_ranges = !code->info.range_count;
	GElf_Phdr header;
	int err = 0;

	for (int i = 0; !err && gelf_getphdr(code->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		code->info.load_size = MAX(code->info.load_size, header.p_vaddr + header.p_memsz);
		if (need_ranges && header.p_flags & PF_X)
			err = add_range(code, header.p_vaddr, header.p_offset, header.p_filesz,
					error);
	}
	return err;
}

static int by_address(const void *a, const void *b)
{
	const struct kfdprof_code_range *left = a, *right = b;

	return compare_u64(left->address, right->address);
}

static int parse(struct kfdprof_code *code, struct kfdprof_error *error)
{
	struct kfdprof_code_info *info = &code->info;
	GElf_Ehdr header;
	int err;

	elf_version(EV_CURRENT);
	code->elf = elf_memory((char *)code->image, info->image_size);
	if (!code->elf || !gelf_getehdr(code->elf, &header))
		return failure(error, -EINVAL, "a damaged ELF file: %s", elf_errmsg(-1));
	info->target = kp_target_of_elf(header.e_flags);
	err = read_sections(code, error) ?: read_segments(code, error);
	if (err)
		return err;
	if (!info->range_count) {
		if (header.e_shoff >= info->image_size)
			return failure(error, -EINVAL, "the file is cut short and has no code");
		return 0;
	}
	qsort(code->ranges, info->range_count, sizeof(*code->ranges), by_address);
	info->ranges = code->ranges;
	return kp_read_symbols(code) ? no_memory(error) : 0;
}

/* Takes over @image, also on failure. */
static int adopt(uint8_t *image, size_t size, struct kfdprof_code **out,
		 struct kfdprof_error *error)
{
	struct kfdprof_code *code = calloc(1, sizeof(*code));
	int err;

	if (!code) {
		free(image);
		return no_memory(error);
	}
	pthread_mutex_init(&code->lines_lock, NULL);
	code->info.image = code->image = image;
	code->info.image_size = size;
	err = parse(code, error);
	if (err) {
		kfdprof_code_close(code);
		return err;
	}
	*out = code;
	return 0;
}

int kfdprof_code_from_memory(const void *image, size_t size, struct kfdprof_code **out,
			     struct kfdprof_error *error)
{
	int err = check_header(image, size, error);
	uint8_t *copy;

	if (err)
		return err;
	copy = malloc(size);
	if (!copy)
		return no_memory(error);
	return adopt(memcpy(copy, image, size), size, out, error);
}

/* The header comes first, so that a large file of another kind is refused without being read. */
static int read_code(FILE *file, struct kfdprof_code **out, struct kfdprof_error *error)
{
	size_t size = 0, capacity = 0, wanted = sizeof(Elf64_Ehdr);
	uint8_t *image = NULL;
	int err = 0;

	while (!err && !feof(file)) {
		bool first = !size;

		if (size >= MAX_IMAGE_SIZE)
			err = failure(error, -E2BIG, "larger than 4 GiB");
		else if (array_reserve(image, capacity, size + wanted))
			err = no_memory(error);
		if (err)
			break;
		size += fread(image + size, 1, capacity - size, file);
		if (ferror(file))
			err = failure(error, -errno, "%m");
		else if (first)
			err = check_header(image, size, error);
		wanted = 64 << 10;
	}
	if (!err)
		return adopt(image, size, out, error);
	free(image);
	return err;
}

int kfdprof_code_open(const char *path, struct kfdprof_code **out, struct kfdprof_error *error)
{
	auto_fclose FILE *file = fopen(path, "re");
	struct kfdprof_error cause;

	if (!file)
		return failure(error, -errno, "%s: %m", path);
	if (read_code(file, out, &cause))
		return failure(error, cause.code, "%s: %s", path, cause.message);
	return 0;
}

void kfdprof_code_close(struct kfdprof_code *code)
{
	if (!code)
		return;
	free(code->lines);
	dwarf_end(code->dwarf);
	pthread_mutex_destroy(&code->lines_lock);
	free(code->symbols);
	free(code->ranges);
	elf_end(code->elf);
	free(code->image);
	free(code);
}

const struct kfdprof_code_info *kfdprof_code_info(const struct kfdprof_code *code)
{
	return &code->info;
}

const uint8_t *kfdprof_code_bytes(const struct kfdprof_code *code, uint64_t address, size_t *size)
{
	const struct kfdprof_code_range *range =
		last_at_or_before(code->info.ranges, code->info.range_count, address);

	if (!range || address - range->address >= range->size)
		return NULL;
	*size = range->size - (address - range->address);
	return range->bytes + (address - range->address);
}

int kfdprof_code_insn(const struct kfdprof_code *code, uint64_t address, struct kfdprof_insn *insn)
{
	size_t size;
	const uint8_t *bytes = kfdprof_code_bytes(code, address, &size);

	return bytes ? kfdprof_insn_decode(code->info.target, bytes, size, insn) : -ENOENT;
}
