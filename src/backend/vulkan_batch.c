// Pipelines, and the batches of commands that run them.
#include "backend/vulkan.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

#define UPDATE_LIMIT 65536 // bytes in one vkCmdUpdateBuffer
#define PIECE_SECONDS 0.1
#define PIECE_GROWTH 4 // a cheap piece says little about the next

static VkResult create_layouts(const zs_vulkan *vk, zs_pipeline *pipeline)
{
    VkDescriptorSetLayoutBinding bindings[ZS_MAX_BINDINGS];
    for (uint32_t i = 0; i < pipeline->binding_count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){.binding = i,
                                                     .descriptorType = pipeline->types[i],
                                                     .descriptorCount = 1,
                                                     .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = pipeline->binding_count,
                                           .pBindings = bindings};
    VkResult result = vk->CreateDescriptorSetLayout(vk->device, &set, NULL, &pipeline->set_layout);
    if (result != VK_SUCCESS)
        return result;
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, ZS_PUSH_WORDS * sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &pipeline->set_layout,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    return vk->CreatePipelineLayout(vk->device, &layout, NULL, &pipeline->layout);
}

zs_status zs_pipeline_create(const zs_vulkan *vk, const uint32_t *spirv, size_t word_count,
                             const VkDescriptorType *types, uint32_t binding_count, zs_pipeline *pipeline,
                             zs_error *error)
{
    pipeline->binding_count = binding_count;
    memcpy(pipeline->types, types, binding_count * sizeof *types);
    ZS_TRY(zs_vulkan_check(create_layouts(vk, pipeline), "lay out the shader", error));

    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = word_count * sizeof *spirv,
                                     .pCode = spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = pipeline->layout};
    VkResult result = vk->CreateShaderModule(vk->device, &code, NULL, &info.stage.module);
    if (result == VK_SUCCESS) {
        result = vk->CreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle);
        vk->DestroyShaderModule(vk->device, info.stage.module, NULL);
    }
    return zs_vulkan_check(result, "compile the shader", error);
}

void zs_pipeline_destroy(const zs_vulkan *vk, zs_pipeline *pipeline)
{
    vk->DestroyPipeline(vk->device, pipeline->handle, NULL);
    vk->DestroyPipelineLayout(vk->device, pipeline->layout, NULL);
    vk->DestroyDescriptorSetLayout(vk->device, pipeline->set_layout, NULL);
    *pipeline = (zs_pipeline){0};
}

static VkResult create_batch(const zs_vulkan *vk, zs_batch *batch)
{
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, ZS_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, ZS_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, ZS_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, ZS_MAX_BINDINGS}};
    VkDescriptorPoolCreateInfo descriptors = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = 1,
                                              .poolSizeCount = ZS_COUNT(sizes),
                                              .pPoolSizes = sizes};
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = vk->queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = vk->CreateDescriptorPool(vk->device, &descriptors, NULL, &batch->descriptors);
    if (result == VK_SUCCESS)
        result = vk->CreateFence(vk->device, &fence, NULL, &batch->fence);
    if (result == VK_SUCCESS)
        result = vk->CreateCommandPool(vk->device, &pool, NULL, &batch->pool);
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = batch->pool,
                                            .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vk->AllocateCommandBuffers(vk->device, &commands, &batch->commands);
    if (result != VK_SUCCESS)
        zs_batch_destroy(vk, batch);
    return result;
}

zs_status zs_batch_begin(const zs_vulkan *vk, zs_batch *batch, zs_error *error)
{
    ZS_TRY(zs_batch_wait(vk, batch, error));
    VkResult result =
        batch->commands ? vk->ResetCommandPool(vk->device, batch->pool, 0) : create_batch(vk, batch);
    if (result == VK_SUCCESS)
        result = vk->ResetDescriptorPool(vk->device, batch->descriptors, 0);
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (result == VK_SUCCESS)
        result = vk->BeginCommandBuffer(batch->commands, &info);
    return zs_vulkan_check(result, "record commands", error);
}

static void show_writes(const zs_vulkan *vk, const zs_batch *batch, VkPipelineStageFlags stages,
                        VkAccessFlags accesses)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = accesses};
    vk->CmdPipelineBarrier(batch->commands,
                           VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, stages, 0,
                           1, &barrier, 0, NULL, 0, NULL);
}

void zs_batch_barrier(const zs_vulkan *vk, const zs_batch *batch)
{
    show_writes(vk, batch, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

void zs_batch_update(const zs_vulkan *vk, const zs_batch *batch, const zs_buffer *buffer, const void *words,
                     size_t size)
{
    for (size_t at = 0; at < size; at += UPDATE_LIMIT)
        vk->CmdUpdateBuffer(batch->commands, buffer->handle, at, ZS_MIN(size - at, UPDATE_LIMIT),
                            (const char *)words + at);
}

void zs_batch_copy(const zs_vulkan *vk, const zs_batch *batch, const zs_buffer *from, const zs_buffer *to,
                   size_t size)
{
    if (size > 0)
        vk->CmdCopyBuffer(batch->commands, from->handle, to->handle, 1, &(VkBufferCopy){.size = size});
}

zs_status zs_batch_dispatch(const zs_vulkan *vk, const zs_batch *batch, const zs_dispatch *dispatch,
                            zs_error *error)
{
    const zs_pipeline *pipeline = dispatch->pipeline;
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = batch->descriptors,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &pipeline->set_layout};
    VkDescriptorSet set;
    ZS_TRY(zs_vulkan_check(vk->AllocateDescriptorSets(vk->device, &info, &set), "bind the data", error));
    for (uint32_t i = 0; i < pipeline->binding_count; i++) {
        const zs_binding *binding = &dispatch->bindings[i];
        VkDescriptorBufferInfo buffer = {binding->buffer ? binding->buffer->handle : VK_NULL_HANDLE, 0,
                                         VK_WHOLE_SIZE};
        VkDescriptorImageInfo image = {binding->sampler, binding->view, VK_IMAGE_LAYOUT_GENERAL};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = pipeline->types[i],
                                      .pImageInfo = &image,
                                      .pBufferInfo = &buffer};
        vk->UpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    }
    vk->CmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    vk->CmdBindDescriptorSets(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->layout, 0, 1, &set,
                              0, NULL);
    vk->CmdPushConstants(batch->commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                         sizeof dispatch->push, dispatch->push);
    vk->CmdDispatch(batch->commands, dispatch->groups[0], dispatch->groups[1], 1);
    return ZS_OK;
}

zs_status zs_batch_submit(const zs_vulkan *vk, zs_batch *batch, zs_error *error)
{
    show_writes(vk, batch, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch->commands};
    VkResult result = vk->EndCommandBuffer(batch->commands);
    if (result == VK_SUCCESS)
        result = vk->ResetFences(vk->device, 1, &batch->fence);
    if (result == VK_SUCCESS)
        result = vk->QueueSubmit(vk->queue, 1, &info, batch->fence);
    batch->running = result == VK_SUCCESS;
    return zs_vulkan_check(result, "start the work", error);
}

zs_status zs_batch_wait(const zs_vulkan *vk, zs_batch *batch, zs_error *error)
{
    if (!batch->running)
        return ZS_OK;
    batch->running = false;
    return zs_vulkan_check(vk->WaitForFences(vk->device, 1, &batch->fence, VK_TRUE, UINT64_MAX),
                           "finish the work", error);
}

zs_status zs_batch_finish(const zs_vulkan *vk, zs_batch *batch, zs_error *error)
{
    ZS_TRY(zs_batch_submit(vk, batch, error));
    return zs_batch_wait(vk, batch, error);
}

zs_status zs_batch_upload(const zs_vulkan *vk, zs_batch *batch, zs_buffer *buffer, const uint32_t *words,
                          size_t count, zs_error *error)
{
    size_t size = count * sizeof *words;
    if (size > vk->properties.limits.maxStorageBufferRange)
        return zs_fail(error, ZS_DEVICE_ERROR, "the source's arrays and textures are too large for this GPU");
    ZS_TRY(zs_buffer_reserve(vk, buffer, ZS_MEMORY_DEVICE, size, error));
    if (size == 0)
        return ZS_OK;
    ZS_TRY(zs_batch_begin(vk, batch, error));
    zs_batch_barrier(vk, batch);
    zs_batch_update(vk, batch, buffer, words, size);
    return zs_batch_finish(vk, batch, error);
}

void zs_batch_destroy(const zs_vulkan *vk, zs_batch *batch)
{
    (void)zs_batch_wait(vk, batch, NULL);
    vk->DestroyCommandPool(vk->device, batch->pool, NULL);
    vk->DestroyFence(vk->device, batch->fence, NULL);
    vk->DestroyDescriptorPool(vk->device, batch->descriptors, NULL);
    *batch = (zs_batch){0};
}

size_t zs_batch_next_size(size_t count, double seconds)
{
    double factor = seconds * PIECE_GROWTH > PIECE_SECONDS ? PIECE_SECONDS / seconds : PIECE_GROWTH;
    return (size_t)((double)count * factor) + 1;
}

size_t zs_batch_least_size(const zs_vulkan *vk)
{
    return vk->software ? 256 : 32768;
}
