// Finding and opening the device, and its memory.
#include "backend/vulkan.h"

#include "base/error.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <string.h>

#define MAX_DEVICES 32
#define MAX_QUEUE_FAMILIES 32
#define REMEDY "install the GPU's Vulkan driver, or mesa-vulkan-drivers to run without a GPU"

zs_status zs_vulkan_check(VkResult result, const char *doing, zs_error *error)
{
    if (result >= VK_SUCCESS)
        return ZS_OK;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return zs_fail_memory(error);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        return zs_fail(error, ZS_NO_MEMORY, "the GPU has too little memory to %s", doing);
    if (result == VK_ERROR_DEVICE_LOST)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "the GPU was lost: its driver reset it, perhaps because a loop ran for too long");
    return zs_fail(error, ZS_DEVICE_ERROR, "the Vulkan driver could not %s (error %d)", doing, (int)result);
}

static zs_status create_instance(zs_vulkan *vk, zs_error *error)
{
    vk->loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *symbol = vk->loader ? dlsym(vk->loader, "vkGetInstanceProcAddr") : NULL;
    if (!symbol)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "no Vulkan device: libvulkan.so.1 is missing; install libvulkan1, then " REMEDY);
    PFN_vkGetInstanceProcAddr find;
    memcpy(&find, &symbol, sizeof find);

    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "zeroset",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result = ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return zs_fail(error, ZS_DEVICE_ERROR, "no Vulkan device: " REMEDY);
    ZS_TRY(zs_vulkan_check(result, "start", error));
    vk->instance = instance;
#define FIND(name) vk->name = (PFN_vk##name)find(instance, "vk" #name);
    ZS_VULKAN_FUNCTIONS(FIND)
    return ZS_OK;
}

static bool find_family(const zs_vulkan *vk, VkPhysicalDevice device, VkQueueFlags flags, uint32_t *family)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & flags) == flags) {
            *family = i;
            return true;
        }
    return false;
}

static int speed_rank(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? 4
           : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU            ? 1
                                                            : 2;
}

static zs_status choose_device(zs_vulkan *vk, bool software, zs_error *error)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (vk->EnumeratePhysicalDevices(vk->instance, &count, devices) < VK_SUCCESS)
        count = 0;
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        uint32_t family;
        vk->GetPhysicalDeviceProperties(devices[i], &properties);
        if (software && properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            continue;
        if (properties.apiVersion >= VK_API_VERSION_1_1 && speed_rank(properties.deviceType) > best &&
            find_family(vk, devices[i], VK_QUEUE_COMPUTE_BIT, &family)) {
            best = speed_rank(properties.deviceType);
            vk->physical = devices[i];
            vk->properties = properties;
            vk->queue_family = family;
        }
    }
    if (!best && software)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "no Vulkan device runs on the CPU: install mesa-vulkan-drivers");
    if (!best)
        return zs_fail(error, ZS_DEVICE_ERROR, "no Vulkan device: " REMEDY);
    vk->has_blits =
        find_family(vk, vk->physical, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, &vk->queue_family);
    return ZS_OK;
}

static zs_status find_extension(const zs_vulkan *vk, const char *name, bool *found, zs_error *error)
{
    uint32_t count = 0;
    (void)vk->EnumerateDeviceExtensionProperties(vk->physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    if (!extensions)
        return zs_fail_memory(error);
    VkResult result = vk->EnumerateDeviceExtensionProperties(vk->physical, NULL, &count, extensions);
    *found = false;
    for (uint32_t i = 0; i < count; i++)
        *found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return zs_vulkan_check(result, "list its extensions", error);
}

// Mesa's drivers lose memory each time they are unloaded, and are slow to load again.
static void keep_driver_loaded(const zs_vulkan *vk)
{
    PFN_vkVoidFunction function = vk->GetDeviceProcAddr(vk->device, "vkCreateFence");
    void *address;
    Dl_info driver;
    memcpy(&address, &function, sizeof address);
    if (dladdr(address, &driver))
        dlopen(driver.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static zs_status create_device(zs_vulkan *vk, zs_error *error)
{
    const char *extension = VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME;
    bool has_controls;
    ZS_TRY(find_extension(vk, extension, &has_controls, error));
    VkPhysicalDeviceFloatControlsProperties controls = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType =
                                                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                                    .pNext = has_controls ? &controls : NULL};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &subgroups};
    VkPhysicalDeviceFeatures offered;
    vk->GetPhysicalDeviceProperties2(vk->physical, &properties);
    vk->GetPhysicalDeviceFeatures(vk->physical, &offered);
    vk->GetPhysicalDeviceMemoryProperties(vk->physical, &vk->memory);
    vk->software = vk->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    vk->fuses_in_doubles = vk->software && offered.shaderFloat64;
    vk->has_quads = subgroups.supportedOperations & VK_SUBGROUP_FEATURE_QUAD_BIT;
    vk->keeps_nan = controls.shaderSignedZeroInfNanPreserveFloat32;

    VkPhysicalDeviceFeatures features = {.robustBufferAccess = VK_TRUE,
                                         .shaderFloat64 = offered.shaderFloat64};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = vk->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = has_controls,
                               .ppEnabledExtensionNames = &extension,
                               .pEnabledFeatures = &features};
    VkDevice device;
    ZS_TRY(zs_vulkan_check(vk->CreateDevice(vk->physical, &info, NULL, &device), "open the device", error));
    vk->device = device;
    keep_driver_loaded(vk);
    vk->GetDeviceQueue(device, vk->queue_family, 0, &vk->queue);
    return ZS_OK;
}

zs_status zs_vulkan_open(bool software, zs_vulkan *vk, zs_error *error)
{
    *vk = (zs_vulkan){.lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
    zs_status status = create_instance(vk, error);
    if (status == ZS_OK)
        status = choose_device(vk, software, error);
    if (status == ZS_OK)
        status = create_device(vk, error);
    if (status != ZS_OK)
        zs_vulkan_close(vk);
    return status;
}

void zs_vulkan_close(zs_vulkan *vk)
{
    if (vk->device)
        vk->DestroyDevice(vk->device, NULL);
    if (vk->instance)
        vk->DestroyInstance(vk->instance, NULL);
    if (vk->loader)
        dlclose(vk->loader);
    pthread_mutex_destroy(&vk->lock);
}

// Drivers list the memory types that have the same flags fastest first.
static bool find_memory_type(const zs_vulkan *vk, uint32_t allowed, VkMemoryPropertyFlags flags,
                             uint32_t *type)
{
    for (*type = 0; *type < vk->memory.memoryTypeCount; ++*type)
        if ((allowed >> *type & 1) && (vk->memory.memoryTypes[*type].propertyFlags & flags) == flags)
            return true;
    return false;
}

zs_status zs_vulkan_allocate(const zs_vulkan *vk, const VkMemoryRequirements *needs, zs_memory_kind kind,
                             VkDeviceMemory *memory, zs_error *error)
{
    VkMemoryPropertyFlags required = 0, wanted = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (kind == ZS_MEMORY_HOST) {
        required = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        wanted = required | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    }
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs->size};
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkDeviceMemory allocated = VK_NULL_HANDLE;
    if (find_memory_type(vk, needs->memoryTypeBits, wanted, &info.memoryTypeIndex) ||
        find_memory_type(vk, needs->memoryTypeBits, required, &info.memoryTypeIndex))
        result = vk->AllocateMemory(vk->device, &info, NULL, &allocated);
    *memory = result == VK_SUCCESS ? allocated : VK_NULL_HANDLE;
    return zs_vulkan_check(result, "hold the data", error);
}

zs_status zs_buffer_reserve(const zs_vulkan *vk, zs_buffer *buffer, zs_memory_kind kind, size_t size,
                            zs_error *error)
{
    size = ZS_MAX(size, 256);
    if (size <= buffer->size)
        return ZS_OK;
    zs_buffer_destroy(vk, buffer);
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    ZS_TRY(
        zs_vulkan_check(vk->CreateBuffer(vk->device, &info, NULL, &buffer->handle), "make a buffer", error));
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(vk->device, buffer->handle, &needs);
    ZS_TRY(zs_vulkan_allocate(vk, &needs, kind, &buffer->memory, error));
    VkResult result = vk->BindBufferMemory(vk->device, buffer->handle, buffer->memory, 0);
    if (result == VK_SUCCESS && kind == ZS_MEMORY_HOST)
        result = vk->MapMemory(vk->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped);
    ZS_TRY(zs_vulkan_check(result, "make a buffer", error));
    buffer->size = size;
    return ZS_OK;
}

void zs_buffer_destroy(const zs_vulkan *vk, zs_buffer *buffer)
{
    vk->DestroyBuffer(vk->device, buffer->handle, NULL);
    vk->FreeMemory(vk->device, buffer->memory, NULL);
    *buffer = (zs_buffer){0};
}

zs_status zs_vulkan_lock(zs_vulkan *vk, zs_error *error)
{
    return pthread_mutex_lock(&vk->lock) == 0
               ? ZS_OK
               : zs_fail(error, ZS_DEVICE_ERROR,
                         "a progress callback cannot use the GPU, which its own call is holding");
}
