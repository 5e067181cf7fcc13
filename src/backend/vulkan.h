// A thin layer over one Vulkan device and its compute queue.
//
// Objects start zeroed, and may be destroyed in any state. Whoever records or submits holds `lock`.
#ifndef ZS_BACKEND_VULKAN_H
#define ZS_BACKEND_VULKAN_H

#define VK_NO_PROTOTYPES
#include <pthread.h>
#include <vulkan/vulkan_core.h>
#include <zeroset/core.h>

#define ZS_VULKAN_FUNCTIONS(X)                                                                               \
    X(DestroyInstance)                                                                                       \
    X(EnumeratePhysicalDevices)                                                                              \
    X(EnumerateDeviceExtensionProperties)                                                                    \
    X(GetPhysicalDeviceProperties)                                                                           \
    X(GetPhysicalDeviceProperties2)                                                                          \
    X(GetPhysicalDeviceFeatures)                                                                             \
    X(GetPhysicalDeviceFormatProperties)                                                                     \
    X(GetPhysicalDeviceImageFormatProperties)                                                                \
    X(GetPhysicalDeviceMemoryProperties)                                                                     \
    X(GetPhysicalDeviceQueueFamilyProperties)                                                                \
    X(CreateDevice)                                                                                          \
    X(DestroyDevice)                                                                                         \
    X(GetDeviceProcAddr)                                                                                     \
    X(GetDeviceQueue)                                                                                        \
    X(QueueSubmit)                                                                                           \
    X(AllocateMemory)                                                                                        \
    X(FreeMemory)                                                                                            \
    X(MapMemory)                                                                                             \
    X(CreateBuffer)                                                                                          \
    X(DestroyBuffer)                                                                                         \
    X(GetBufferMemoryRequirements)                                                                           \
    X(BindBufferMemory)                                                                                      \
    X(CreateImage)                                                                                           \
    X(DestroyImage)                                                                                          \
    X(GetImageMemoryRequirements)                                                                            \
    X(BindImageMemory)                                                                                       \
    X(CreateImageView)                                                                                       \
    X(DestroyImageView)                                                                                      \
    X(CreateSampler)                                                                                         \
    X(DestroySampler)                                                                                        \
    X(CreateShaderModule)                                                                                    \
    X(DestroyShaderModule)                                                                                   \
    X(CreateDescriptorSetLayout)                                                                             \
    X(DestroyDescriptorSetLayout)                                                                            \
    X(CreatePipelineLayout)                                                                                  \
    X(DestroyPipelineLayout)                                                                                 \
    X(CreateComputePipelines)                                                                                \
    X(DestroyPipeline)                                                                                       \
    X(CreateDescriptorPool)                                                                                  \
    X(DestroyDescriptorPool)                                                                                 \
    X(ResetDescriptorPool)                                                                                   \
    X(AllocateDescriptorSets)                                                                                \
    X(UpdateDescriptorSets)                                                                                  \
    X(CreateCommandPool)                                                                                     \
    X(DestroyCommandPool)                                                                                    \
    X(ResetCommandPool)                                                                                      \
    X(AllocateCommandBuffers)                                                                                \
    X(BeginCommandBuffer)                                                                                    \
    X(EndCommandBuffer)                                                                                      \
    X(CreateFence)                                                                                           \
    X(DestroyFence)                                                                                          \
    X(ResetFences)                                                                                           \
    X(WaitForFences)                                                                                         \
    X(CmdBindPipeline)                                                                                       \
    X(CmdBindDescriptorSets)                                                                                 \
    X(CmdPushConstants)                                                                                      \
    X(CmdDispatch)                                                                                           \
    X(CmdPipelineBarrier)                                                                                    \
    X(CmdUpdateBuffer)                                                                                       \
    X(CmdCopyBuffer)                                                                                         \
    X(CmdCopyBufferToImage)                                                                                  \
    X(CmdBlitImage)                                                                                          \
    X(CmdClearColorImage)

#define ZS_VULKAN_MEMBER(name) PFN_vk##name name;

typedef struct zs_vulkan {
    ZS_VULKAN_FUNCTIONS(ZS_VULKAN_MEMBER)
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    bool software;  // a CPU underneath
    bool has_blits; // the queue can scale images
    bool has_quads; // compute shaders have the quad operations of subgroups
    bool keeps_nan; // shaders may ask for SignedZeroInfNanPreserve
    // Software devices round the product of a fused multiply-add, and a sine then loses its phase. In doubles
    // the product is exact.
    bool fuses_in_doubles;
    pthread_mutex_t lock;
    void *loader;
} zs_vulkan;

// Chooses as zs_gpu_open() does. On failure there is nothing to close.
zs_status zs_vulkan_open(bool software, zs_vulkan *vk, zs_error *error);
void zs_vulkan_close(zs_vulkan *vk);

// Takes `lock`. Fails if this thread has it already.
zs_status zs_vulkan_lock(zs_vulkan *vk, zs_error *error);

// ZS_OK, or a message that says what failed: `doing` is such as "compile the shader".
zs_status zs_vulkan_check(VkResult result, const char *doing, zs_error *error);

typedef enum zs_memory_kind {
    ZS_MEMORY_DEVICE,
    ZS_MEMORY_HOST, // mapped and coherent, and quick for the CPU to read
} zs_memory_kind;

zs_status zs_vulkan_allocate(const zs_vulkan *vk, const VkMemoryRequirements *needs, zs_memory_kind kind,
                             VkDeviceMemory *memory, zs_error *error);

// For storage, uniforms and transfers.
typedef struct zs_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped;
    size_t size;
} zs_buffer;

// Makes it at least this large. Growing loses what it held.
zs_status zs_buffer_reserve(const zs_vulkan *vk, zs_buffer *buffer, zs_memory_kind kind, size_t size,
                            zs_error *error);
void zs_buffer_destroy(const zs_vulkan *vk, zs_buffer *buffer);

#define ZS_MAX_BINDINGS 8
#define ZS_PUSH_WORDS 4

typedef struct zs_pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorType types[ZS_MAX_BINDINGS];
    uint32_t binding_count;
} zs_pipeline;

// The shader's entry is `main`, and `types` describes the bindings of its set 0.
zs_status zs_pipeline_create(const zs_vulkan *vk, const uint32_t *spirv, size_t word_count,
                             const VkDescriptorType *types, uint32_t binding_count, zs_pipeline *pipeline,
                             zs_error *error);
void zs_pipeline_destroy(const zs_vulkan *vk, zs_pipeline *pipeline);

// A buffer, or an image in the general layout.
typedef struct zs_binding {
    const zs_buffer *buffer;
    VkImageView view;
    VkSampler sampler;
} zs_binding;

// Commands that are submitted together.
typedef struct zs_batch {
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    VkFence fence;
    bool running;
} zs_batch;

// Starts recording, after waiting for what the batch last submitted.
zs_status zs_batch_begin(const zs_vulkan *vk, zs_batch *batch, zs_error *error);

// What follows sees everything that was recorded or submitted before.
void zs_batch_barrier(const zs_vulkan *vk, const zs_batch *batch);

// Copies whole words from the host, which may change them at once.
void zs_batch_update(const zs_vulkan *vk, const zs_batch *batch, const zs_buffer *buffer, const void *words,
                     size_t size);

void zs_batch_copy(const zs_vulkan *vk, const zs_batch *batch, const zs_buffer *from, const zs_buffer *to,
                   size_t size);

typedef struct zs_dispatch {
    const zs_pipeline *pipeline;
    zs_binding bindings[ZS_MAX_BINDINGS];
    uint32_t push[ZS_PUSH_WORDS];
    uint32_t groups[2];
} zs_dispatch;

// At most once in a batch.
zs_status zs_batch_dispatch(const zs_vulkan *vk, const zs_batch *batch, const zs_dispatch *dispatch,
                            zs_error *error);

zs_status zs_batch_submit(const zs_vulkan *vk, zs_batch *batch, zs_error *error);

// Afterwards the host sees what the batch wrote. Returns at once if it is not running.
zs_status zs_batch_wait(const zs_vulkan *vk, zs_batch *batch, zs_error *error);

// Submits and waits.
zs_status zs_batch_finish(const zs_vulkan *vk, zs_batch *batch, zs_error *error);

// Makes `buffer` a copy of the words on the device, in a submission of its own.
zs_status zs_batch_upload(const zs_vulkan *vk, zs_batch *batch, zs_buffer *buffer, const uint32_t *words,
                          size_t count, zs_error *error);

void zs_batch_destroy(const zs_vulkan *vk, zs_batch *batch);

// Drivers reset a device that spends two seconds on one submission, so work goes in pieces that take a small
// part of that. Given that `count` items took `seconds`, this is how many the next piece should have.
size_t zs_batch_next_size(size_t count, double seconds);

// A piece with fewer items than this would take no less time.
size_t zs_batch_least_size(const zs_vulkan *vk);

#endif
