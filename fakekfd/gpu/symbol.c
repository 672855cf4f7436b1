// SPDX-License-Identifier: MIT
/*
 * Names a kernel from its descriptor's address. A loader puts a code object's ELF header and
 * dynamic symbols in GPU memory along with the code, though not its section headers.
 */
#include <elf.h>

#include "fakekfd/gpu/kernel.h"

#define DESCRIPTOR_SUFFIX ".kd"

/* From an ELF header to the end of its allocation. Nothing in it is trusted. */
struct image {
	const char *start;
	uint64_t address, size;
};

static const void *part(const struct image *image, uint64_t offset, uint64_t size)
{
	return offset % 4 || offset > image->size || size > image->size - offset
		       ? NULL
		       : image->start + offset;
}

static const Elf64_Phdr *dynamic_segment(const struct image *image)
{
	const Elf64_Ehdr *header = part(image, 0, sizeof(*header));
	const Elf64_Phdr *segments;

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_machine != EM_AMDGPU || header->e_phoff % 8)
		return NULL;
	segments = part(image, header->e_phoff, header->e_phnum * sizeof(*segments));
	for (unsigned int i = 0; segments && i < header->e_phnum; i++)
		if (segments[i].p_type == PT_DYNAMIC && !(segments[i].p_vaddr % 8))
			return &segments[i];
	return NULL;
}

static uint64_t dynamic_value(const struct image *image, const Elf64_Phdr *segment, int64_t tag)
{
	const Elf64_Dyn *entries = part(image, segment->p_vaddr, segment->p_memsz);

	for (size_t i = 0; entries && i < segment->p_memsz / sizeof(*entries); i++)
		if (entries[i].d_tag == tag)
			return entries[i].d_un.d_val;
	return 0;
}

/* The table's size is not recorded, but another of the dynamic tables follows it directly. */
static size_t symbol_count(const struct image *image, const Elf64_Phdr *segment, uint64_t table)
{
	static const int64_t tags[] = { DT_HASH, DT_GNU_HASH, DT_STRTAB };
	uint64_t end = UINT64_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		uint64_t start = dynamic_value(image, segment, tags[i]);

		if (start > table)
			end = MIN(end, start);
	}
	return (end - table) / sizeof(Elf64_Sym);
}

static bool take_name(const struct image *image, uint64_t offset, struct fk_symbol *symbol)
{
	size_t suffix = strlen(DESCRIPTOR_SUFFIX), length;

	if (offset >= image->size)
		return false;
	length = strnlen(image->start + offset, image->size - offset);
	if (length <= suffix ||
	    memcmp(image->start + offset + length - suffix, DESCRIPTOR_SUFFIX, suffix) != 0)
		return false;
	symbol->name = image->start + offset;
	symbol->name_address = image->address + offset;
	symbol->name_length = length - suffix;
	return true;
}

static bool search_image(const struct image *image, uint64_t descriptor, uint64_t entry,
			 struct fk_symbol *found)
{
	const Elf64_Phdr *segment = dynamic_segment(image);
	const Elf64_Sym *symbols;
	uint64_t table, strings;
	size_t count;
	bool named = false;

	if (!segment)
		return false;
	table = dynamic_value(image, segment, DT_SYMTAB);
	strings = dynamic_value(image, segment, DT_STRTAB);
	count = symbol_count(image, segment, table);
	symbols = table % 8 ? NULL : part(image, table, count * sizeof(*symbols));
	found->code_size = 0;
	for (size_t i = 0; symbols && i < count; i++) {
		uint64_t address = image->address + symbols[i].st_value;

		if (address == descriptor && !named)
			named = take_name(image, strings + symbols[i].st_name, found);
		if (address == entry && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
			found->code_size = symbols[i].st_size;
	}
	return named;
}

bool fk_find_kernel_symbol(struct fk_device *device, uint64_t descriptor, uint64_t entry,
			   struct fk_symbol *symbol)
{
	struct fk_buffer *buffer = fk_buffer_at(device, descriptor);

	if (!buffer)
		return false;
	for (uint64_t page = (descriptor - buffer->address) / FK_PAGE_SIZE + 1; page--;) {
		uint64_t offset = page * FK_PAGE_SIZE;
		struct image image = { fk_buffer_host(buffer) + offset, buffer->address + offset,
				       buffer->size - offset };

		if (search_image(&image, descriptor, entry, symbol))
			return true;
	}
	return false;
}
