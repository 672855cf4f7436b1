// SPDX-License-Identifier: MIT
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "tests/fakekfd/gpu/gpu.h"

#define COPY(to, from, size) 0x1, (size) - 1, 0, ADDRESS(from), ADDRESS(to)
#define SOMEWHERE 0x7000000000

static int open_render(unsigned int gpu)
{
	return open(text_of("/dev/dri/renderD%u", fake_state(gpu).render_minor), O_RDWR);
}

static int acquire(const struct raw_queue *queue, int render, unsigned int gpu)
{
	return kfd_call(queue, 0x40084b15, (uint32_t[]){ render, fake_state(gpu).gpu_id });
}

static int change_mapping(const struct raw_queue *queue, unsigned long request, uint64_t handle)
{
	return kfd_call(queue, request,
			&(struct kfd_map_args){ handle, (uintptr_t)&queue->gpu_id, 1, 0 });
}

static struct kfd_alloc_args map_new(const struct raw_queue *queue, uint64_t address, uint64_t size,
				     uint32_t flags, const void *user_pointer)
{
	struct kfd_alloc_args args = { address,	      size, 0, (uintptr_t)user_pointer,
				       queue->gpu_id, flags };

	assert_int_equal(kfd_call(queue, KFD_IOC_ALLOC_MEMORY, &args), 0);
	assert_int_equal(change_mapping(queue, KFD_IOC_MAP_MEMORY, args.handle), 0);
	return args;
}

static char *host_pages(size_t count)
{
	return mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

TEST(a_gpu_has_one_vm)
{
	const struct raw_queue *queue = fresh_queue("mi308x-cpx");
	auto_close int copy = dup(queue->render), again = open_render(0), second = open_render(1);
	struct kfd_alloc_args alloc = { .size = PAGE,
					.gpu_id = fake_state(1).gpu_id,
					.flags = KFD_MEMORY_VRAM };

	assert_int_equal(acquire(queue, copy, 0), 0);
	assert_int_equal(acquire(queue, again, 0), EBUSY);
	assert_int_equal(acquire(queue, queue->kfd, 1), EINVAL);
	assert_int_equal(acquire(queue, again, 1), EINVAL);
	assert_int_equal(kfd_call(queue, KFD_IOC_ALLOC_MEMORY, &alloc), ENODEV);
	assert_int_equal(kfd_call(queue, KFD_IOC_SET_MEMORY_POLICY,
				  &(struct kfd_memory_policy_args){ .gpu_id = alloc.gpu_id }),
			 ESRCH);
	assert_int_equal(acquire(queue, second, 1), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_ALLOC_MEMORY, &alloc), 0);
}

TEST(apertures_are_listed_for_every_gpu)
{
	const struct raw_queue *queue = fresh_queue("mi300x-cpx");
	struct kfd_aperture apertures[65] = { 0 };
	struct kfd_apertures_args args = { 0 };

	assert_int_equal(kfd_call(queue, KFD_IOC_GET_APERTURES, &args), 0);
	assert_int_equal(args.count, 64);
	args = (struct kfd_apertures_args){ (uintptr_t)apertures, 65, 0 };
	assert_int_equal(kfd_call(queue, KFD_IOC_GET_APERTURES, &args), 0);
	assert_int_equal(args.count, 64);
	assert_int_equal(apertures[63].gpu_id, fake_state(63).gpu_id);
	assert_int_equal(apertures[63].gpuvm_limit, 0x7fffffffffff);
}

static uint64_t available(const struct raw_queue *queue)
{
	struct kfd_available_args args = { .gpu_id = queue->gpu_id };

	assert_int_equal(kfd_call(queue, KFD_IOC_AVAILABLE_MEMORY, &args), 0);
	return args.bytes;
}

TEST(vram_is_counted_and_runs_out)
{
	const struct raw_queue *queue = fresh_queue("mi300x");
	uint64_t all = available(queue);
	struct kfd_alloc_args args = map_new(queue, SOMEWHERE, all, KFD_MEMORY_VRAM, NULL);
	struct kfd_alloc_args more = args;

	assert_true(all > BIT(37));
	assert_int_equal(available(queue), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_ALLOC_MEMORY, &more), ENOMEM);
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &args.handle), EBUSY);
	assert_int_equal(change_mapping(queue, KFD_IOC_UNMAP_MEMORY, args.handle), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &args.handle), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &args.handle), EINVAL);
	assert_int_equal(available(queue), all);
	assert_ptr_equal(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, queue->render, args.mmap_offset),
			 MAP_FAILED);
}

TEST(mappings_do_not_overlap_or_leave_a_queue)
{
	struct raw_queue *queue = fresh_queue("mi210");
	struct kfd_alloc_args args = map_new(queue, SOMEWHERE, 2 * PAGE, KFD_MEMORY_VRAM, NULL);

	args.address += PAGE;
	assert_int_equal(kfd_call(queue, KFD_IOC_ALLOC_MEMORY, &args), 0);
	assert_int_equal(change_mapping(queue, KFD_IOC_MAP_MEMORY, args.handle), EINVAL);
	assert_int_equal(
		change_mapping(queue, KFD_IOC_UNMAP_MEMORY, raw_handle(queue, queue->ring)), EBUSY);
}

TEST(copies_cross_adjoining_allocations_of_any_kind)
{
	struct raw_queue *queue = fresh_queue_of("mi210", NULL, KFD_QUEUE_SDMA);
	char *user = host_pages(1), *ours = raw_alloc(queue, PAGE);

	map_new(queue, SOMEWHERE, PAGE, KFD_MEMORY_VRAM | KFD_MEMORY_WRITABLE, NULL);
	map_new(queue, SOMEWHERE + PAGE, PAGE, KFD_MEMORY_USERPTR | KFD_MEMORY_WRITABLE, user);
	map_new(queue, SOMEWHERE + 2 * PAGE, PAGE, KFD_MEMORY_GTT, NULL);
	memcpy(ours, "either side", 12);
	raw_send_words(queue, WORDS(COPY(SOMEWHERE + PAGE - 7, ours, 12),
				    COPY(ours + 100, SOMEWHERE + PAGE - 7, 12)));
	raw_finish(queue);
	assert_string_equal(user, "side");
	assert_string_equal(ours + 100, "either side");
	raw_send_words(queue, WORDS(COPY(SOMEWHERE + 2 * PAGE - 1, ours, 2)));
	assert_queue_error(queue, "0x7000002000 is read-only");
	munmap(user, PAGE);
}

TEST(one_gpu_cannot_reach_what_only_another_has_mapped)
{
	struct raw_queue *queue = fresh_queue_of("mi308x-cpx", NULL, KFD_QUEUE_SDMA);
	struct raw_queue *other = raw_queue_open(1);
	char *theirs = raw_alloc(other, PAGE);

	assert_int_equal(change_mapping(queue, KFD_IOC_UNMAP_MEMORY, raw_handle(other, theirs)),
			 EINVAL);
	raw_send_words(queue, WORDS(COPY(theirs, theirs + 8, 4)));
	assert_queue_error(queue, "not mapped on this GPU");
	raw_queue_close(other);
}

static int render_call(const struct raw_queue *queue, unsigned long request, void *args)
{
	return ioctl(queue->render, request, args) ? errno : 0;
}

static int map_second_page(const struct raw_queue *queue, uint32_t operation, uint32_t handle)
{
	return render_call(queue, DRM_IOCTL_AMDGPU_GEM_VA,
			   &(struct drm_amdgpu_gem_va){ .handle = handle,
							.operation = operation,
							.flags = AMDGPU_VM_PAGE_READABLE,
							.va_address = UNMAPPED,
							.offset_in_bo = PAGE,
							.map_size = PAGE });
}

TEST(an_imported_dma_buf_maps_in_part_and_outlives_its_allocation)
{
	struct raw_queue *queue = fresh_queue_of("mi210", NULL, KFD_QUEUE_SDMA);
	char *ours = strcpy(raw_alloc(queue, PAGE), "shared");
	uint64_t handle =
		map_new(queue, SOMEWHERE, 2 * PAGE, KFD_MEMORY_VRAM | KFD_MEMORY_WRITABLE, NULL)
			.handle;
	struct kfd_export_dmabuf_args export = { .handle = handle };
	struct drm_prime_handle import = { 0 };

	assert_int_equal(kfd_call(queue, 0xc0104b24, &export), 0);
	import.fd = (int)export.fd;
	assert_int_equal(lseek(import.fd, 0, SEEK_END), 2 * PAGE);
	assert_int_equal(render_call(queue, DRM_IOCTL_PRIME_FD_TO_HANDLE, &import), 0);
	close(import.fd);
	assert_int_equal(map_second_page(queue, AMDGPU_VA_OP_UNMAP, import.handle), ENOENT);
	assert_int_equal(map_second_page(queue, AMDGPU_VA_OP_MAP, import.handle), 0);
	assert_int_equal(map_second_page(queue, AMDGPU_VA_OP_MAP, import.handle), EINVAL);
	raw_send_words(queue, WORDS(COPY(SOMEWHERE + PAGE, ours, 7)));
	raw_finish(queue);

	assert_int_equal(change_mapping(queue, KFD_IOC_UNMAP_MEMORY, handle), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &handle), 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_FREE_MEMORY, &handle), EINVAL);
	assert_string_equal(fakekfd_gpu_memory(queue->gpu_id, UNMAPPED, PAGE), "shared");
	raw_send_words(queue, WORDS(COPY(UNMAPPED, ours, 1)));
	assert_queue_error(queue, "read-only");

	assert_int_equal(render_call(queue, DRM_IOCTL_GEM_CLOSE,
				     &(struct drm_gem_close){ .handle = import.handle }),
			 0);
	assert_null(fakekfd_gpu_memory(queue->gpu_id, UNMAPPED, 1));
	assert_int_equal(map_second_page(queue, AMDGPU_VA_OP_MAP, import.handle), ENOENT);
}

/* Sets or gets one attribute. */
static int svm(const struct raw_queue *queue, enum kfd_svm_op op, const void *start, size_t pages,
	       struct kfd_svm_attribute *attribute)
{
	struct {
		struct kfd_svm_args args;
		struct kfd_svm_attribute attribute;
	} call = { { (uintptr_t)start, pages * PAGE, op, 1 }, *attribute };
	int err = kfd_call(queue, 0xc0204b20, &call);

	*attribute = call.attribute;
	return err;
}

#define svm_set(queue, start, pages, ...) \
	svm(queue, KFD_SVM_SET, start, pages, &(struct kfd_svm_attribute){ __VA_ARGS__ })

static struct kfd_svm_attribute svm_get(const struct raw_queue *queue, const void *start,
					size_t pages, uint32_t type)
{
	struct kfd_svm_attribute attribute = { type, queue->gpu_id };

	assert_int_equal(svm(queue, KFD_SVM_GET, start, pages, &attribute), 0);
	return attribute;
}

TEST(shared_ranges_keep_their_attributes)
{
	struct raw_queue *queue = fresh_queue_of("mi300x", NULL, KFD_QUEUE_SDMA);
	char *pages = host_pages(4);

	assert_int_equal(svm_set(queue, pages, 3, KFD_SVM_ACCESS, queue->gpu_id), 0);
	assert_int_equal(svm_set(queue, pages + PAGE, 1, KFD_SVM_PREFERRED_LOCATION, 0), 0);
	assert_int_equal(svm_set(queue, pages + PAGE, 2, KFD_SVM_SET_FLAGS, 0x20), 0);
	assert_int_equal(svm_set(queue, pages, 1, KFD_SVM_ACCESS, 1), EINVAL);
	assert_int_equal(svm_get(queue, pages, 3, KFD_SVM_ACCESS).type, KFD_SVM_ACCESS);
	assert_int_equal(svm_get(queue, pages, 4, KFD_SVM_ACCESS).type, KFD_SVM_ACCESS);
	assert_int_equal(svm_set(queue, pages + 3 * PAGE, 1, KFD_SVM_SET_FLAGS, 0), 0);
	assert_int_equal(svm_get(queue, pages, 4, KFD_SVM_ACCESS).type, KFD_SVM_NO_ACCESS);
	assert_int_equal(svm_set(queue, queue->ring, 1, KFD_SVM_SET_FLAGS, 0), EADDRINUSE);
	assert_int_equal(svm_get(queue, pages + PAGE, 1, KFD_SVM_PREFERRED_LOCATION).value, 0);
	assert_int_equal(svm_get(queue, pages, 2, KFD_SVM_PREFERRED_LOCATION).value, UINT32_MAX);
	assert_int_equal(svm_get(queue, pages + PAGE, 2, KFD_SVM_SET_FLAGS).value, 0x23);
	assert_int_equal(svm_get(queue, pages, 2, KFD_SVM_SET_FLAGS).value, 0x3);

	memcpy(pages + PAGE - 2, "span", 5);
	raw_send_words(queue, WORDS(COPY(pages + 2 * PAGE, pages + PAGE - 2, 5)));
	raw_finish(queue);
	assert_string_equal(pages + 2 * PAGE, "span");
	mprotect(pages, PAGE, PROT_NONE);
	raw_send_words(queue, WORDS(COPY(pages, pages + 8, 4)));
	assert_queue_error(queue, "not mapped");
	munmap(pages, 4 * PAGE);
	assert_null(fakekfd_gpu_memory(queue->gpu_id, (uintptr_t)pages + PAGE, 1));
	assert_int_equal(svm_set(queue, pages, 1, KFD_SVM_SET_FLAGS, 0), EFAULT);
}

TEST(munmap_takes_the_attributes_away)
{
	struct raw_queue *queue = fresh_queue("mi300x");
	char *pages = host_pages(3), *middle = pages + PAGE;

	assert_int_equal(svm_set(queue, pages, 3, KFD_SVM_ACCESS, queue->gpu_id), 0);
	munmap(middle, 1);
	assert_ptr_equal(
		mmap(middle, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
		middle);
	for (int i = 0; i < 3; i++)
		assert_int_equal(svm_get(queue, pages + i * PAGE, 1, KFD_SVM_ACCESS).type,
				 i == 1 ? KFD_SVM_NO_ACCESS : KFD_SVM_ACCESS);
	munmap(pages, 3 * PAGE);
}

TEST(xnack_changes_only_without_queues_and_where_it_exists)
{
	const struct raw_queue *queue = fresh_queue("rx7900xtx");
	int32_t mode = -1;

	assert_int_equal(kfd_call(queue, KFD_IOC_SET_XNACK_MODE, &mode), 0);
	assert_int_equal(mode, 0);
	assert_int_equal(kfd_call(queue, KFD_IOC_SET_XNACK_MODE, &mode), EBUSY);
	for (int capable = 0; capable < 2; capable++) {
		auto_close int kfd = -1;

		close_fresh_queue(NULL);
		boot(.machine = capable ? "mi300a" : "rx7900xtx");
		kfd = open("/dev/kfd", O_RDWR);
		assert_int_equal(ioctl(kfd, KFD_IOC_SET_XNACK_MODE, &(int32_t){ 1 }) ? errno : 0,
				 capable ? 0 : EPERM);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_gpu_has_one_vm),
		cmocka_unit_test(apertures_are_listed_for_every_gpu),
		cmocka_unit_test(vram_is_counted_and_runs_out),
		cmocka_unit_test(mappings_do_not_overlap_or_leave_a_queue),
		cmocka_unit_test(copies_cross_adjoining_allocations_of_any_kind),
		cmocka_unit_test(one_gpu_cannot_reach_what_only_another_has_mapped),
		cmocka_unit_test(an_imported_dma_buf_maps_in_part_and_outlives_its_allocation),
		cmocka_unit_test(shared_ranges_keep_their_attributes),
		cmocka_unit_test(munmap_takes_the_attributes_away),
		cmocka_unit_test(xnack_changes_only_without_queues_and_where_it_exists),
	};

	return cmocka_run_group_tests(tests, NULL, close_fresh_queue);
}
