#include "passes/image.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static zs_status check_shape(const zs_vulkan *vk, const zs_image_shape *shape, uint32_t longest,
                             zs_error *error)
{
    const VkPhysicalDeviceLimits *limits = &vk->properties.limits;
    uint32_t limit = shape->type == ZS_SAMPLER_CUBE ? limits->maxImageDimensionCube
                     : shape->type == ZS_SAMPLER_3D ? limits->maxImageDimension3D
                                                    : limits->maxImageDimension2D;
    if (longest > limit)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "a texture or Buffer of %ux%u is too large: %s allows %u a side", shape->width,
                       shape->height, vk->properties.deviceName, limit);
    VkImageFormatProperties allowed;
    VkResult result = vk->GetPhysicalDeviceImageFormatProperties(vk->physical, shape->format,
                                                                 VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
                                                                 VK_IMAGE_USAGE_SAMPLED_BIT, 0, &allowed);
    ZS_TRY(zs_vulkan_check(result, "make a texture", error));
    uint64_t texel_size = shape->format == ZS_TARGET_FORMAT ? 16 : 4;
    if (texel_size * shape->width * shape->height * shape->layers * (shape->mipmaps ? 4 : 3) / 3 >=
        allowed.maxResourceSize)
        return zs_fail(error, ZS_DEVICE_ERROR, "a texture or Buffer of %ux%u is too large for %s",
                       shape->width, shape->height, vk->properties.deviceName);
    VkFormatProperties format;
    vk->GetPhysicalDeviceFormatProperties(vk->physical, shape->format, &format);
    if (!(format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) ||
        (shape->mipmaps && !vk->has_blits))
        return zs_fail(error, ZS_DEVICE_ERROR, "%s cannot filter the shader's textures and Buffers",
                       vk->properties.deviceName);
    return ZS_OK;
}

static VkImageSubresourceRange first_levels(const zs_image *image, uint32_t count)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, count, 0, image->faces};
}

static VkImageSubresourceLayers one_level(const zs_image *image, uint32_t level)
{
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image->faces};
}

static VkResult create_view(const zs_vulkan *vk, const zs_image_shape *shape, const zs_image *image,
                            uint32_t levels, VkImageView *view)
{
    static const VkImageViewType types[] = {[ZS_SAMPLER_2D] = VK_IMAGE_VIEW_TYPE_2D,
                                            [ZS_SAMPLER_CUBE] = VK_IMAGE_VIEW_TYPE_CUBE,
                                            [ZS_SAMPLER_3D] = VK_IMAGE_VIEW_TYPE_3D};
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = types[shape->type],
                                  .format = shape->format,
                                  .subresourceRange = first_levels(image, levels)};
    return vk->CreateImageView(vk->device, &info, NULL, view);
}

static zs_status clear(const zs_vulkan *vk, zs_batch *batch, const zs_image *image, zs_error *error)
{
    VkImageMemoryBarrier layout = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .image = image->handle,
                                   .subresourceRange = first_levels(image, image->levels)};
    ZS_TRY(zs_batch_begin(vk, batch, error));
    vk->CmdPipelineBarrier(batch->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           0, 0, NULL, 0, NULL, 1, &layout);
    vk->CmdClearColorImage(batch->commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){0},
                           1, &layout.subresourceRange);
    return zs_batch_finish(vk, batch, error);
}

zs_status zs_image_create(const zs_vulkan *vk, zs_batch *batch, const zs_image_shape *shape, zs_image *image,
                          zs_error *error)
{
    bool volume = shape->type == ZS_SAMPLER_3D;
    image->extent = (VkExtent3D){shape->width, shape->height, volume ? shape->layers : 1};
    image->faces = volume ? 1 : shape->layers;
    uint32_t longest = ZS_MAX(ZS_MAX(shape->width, shape->height), image->extent.depth);
    image->levels = shape->mipmaps ? (uint32_t)(32 - __builtin_clz(longest)) : 1;
    ZS_TRY(check_shape(vk, shape, longest, error));

    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .flags =
                                  shape->type == ZS_SAMPLER_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                              .format = shape->format,
                              .extent = image->extent,
                              .mipLevels = image->levels,
                              .arrayLayers = image->faces,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                       VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                       (shape->format == ZS_TARGET_FORMAT ? VK_IMAGE_USAGE_STORAGE_BIT : 0)};
    ZS_TRY(
        zs_vulkan_check(vk->CreateImage(vk->device, &info, NULL, &image->handle), "make a texture", error));
    VkMemoryRequirements needs;
    vk->GetImageMemoryRequirements(vk->device, image->handle, &needs);
    ZS_TRY(zs_vulkan_allocate(vk, &needs, ZS_MEMORY_DEVICE, &image->memory, error));
    VkResult result = vk->BindImageMemory(vk->device, image->handle, image->memory, 0);
    if (result == VK_SUCCESS)
        result = create_view(vk, shape, image, image->levels, &image->whole);
    if (result == VK_SUCCESS)
        result = create_view(vk, shape, image, 1, &image->top);
    ZS_TRY(zs_vulkan_check(result, "make a texture", error));
    return clear(vk, batch, image, error);
}

zs_status zs_image_upload(const zs_vulkan *vk, zs_batch *batch, const zs_image *image, const uint8_t *rgba,
                          zs_error *error)
{
    size_t size = (size_t)4 * image->extent.width * image->extent.height * image->extent.depth * image->faces;
    zs_buffer staging = {0};
    zs_status status = zs_buffer_reserve(vk, &staging, ZS_MEMORY_HOST, size, error);
    if (status == ZS_OK)
        status = zs_batch_begin(vk, batch, error);
    if (status == ZS_OK) {
        memcpy(staging.mapped, rgba, size);
        VkBufferImageCopy region = {.imageSubresource = one_level(image, 0), .imageExtent = image->extent};
        zs_batch_barrier(vk, batch);
        vk->CmdCopyBufferToImage(batch->commands, staging.handle, image->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                                 &region);
        zs_image_reduce(vk, batch, image);
        status = zs_batch_finish(vk, batch, error);
    }
    zs_buffer_destroy(vk, &staging);
    return status;
}

static VkOffset3D far_corner(const zs_image *image, uint32_t level)
{
    const VkExtent3D *top = &image->extent;
    return (VkOffset3D){(int32_t)ZS_MAX(top->width >> level, 1), (int32_t)ZS_MAX(top->height >> level, 1),
                        (int32_t)ZS_MAX(top->depth >> level, 1)};
}

void zs_image_reduce(const zs_vulkan *vk, const zs_batch *batch, const zs_image *image)
{
    for (uint32_t level = 1; level < image->levels; level++) {
        VkImageBlit blit = {.srcSubresource = one_level(image, level - 1),
                            .srcOffsets[1] = far_corner(image, level - 1),
                            .dstSubresource = one_level(image, level),
                            .dstOffsets[1] = far_corner(image, level)};
        zs_batch_barrier(vk, batch);
        vk->CmdBlitImage(batch->commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, image->handle,
                         VK_IMAGE_LAYOUT_GENERAL, 1, &blit, VK_FILTER_LINEAR);
    }
}

void zs_image_destroy(const zs_vulkan *vk, zs_image *image)
{
    vk->DestroyImageView(vk->device, image->whole, NULL);
    vk->DestroyImageView(vk->device, image->top, NULL);
    vk->DestroyImage(vk->device, image->handle, NULL);
    vk->FreeMemory(vk->device, image->memory, NULL);
    *image = (zs_image){0};
}

zs_status zs_sampler_create(const zs_vulkan *vk, const zs_channel *channel, VkSampler *sampler,
                            zs_error *error)
{
    VkFilter filter = channel->filter == ZS_FILTER_NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    VkSamplerAddressMode wrap =
        channel->repeat ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    bool mipmaps = channel->filter == ZS_FILTER_MIPMAP;
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .mipmapMode =
                                    mipmaps ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                .addressModeU = wrap,
                                .addressModeV = wrap,
                                .addressModeW = wrap,
                                .maxLod = mipmaps ? VK_LOD_CLAMP_NONE : 0};
    return zs_vulkan_check(vk->CreateSampler(vk->device, &info, NULL, sampler), "make a sampler", error);
}
