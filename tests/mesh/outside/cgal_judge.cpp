// Judges a binary STL with CGAL's exact predicates. Prints each fault, and fails if there is one.
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/IO/STL.h>
#include <CGAL/Polygon_mesh_processing/polygon_soup_to_polygon_mesh.h>
#include <CGAL/Polygon_mesh_processing/self_intersections.h>
#include <CGAL/Surface_mesh.h>

#include <iostream>

namespace pmp = CGAL::Polygon_mesh_processing;
using Point = CGAL::Exact_predicates_inexact_constructions_kernel::Point_3;

static const char *fault_of(const char *path)
{
    std::vector<Point> points;
    std::vector<std::array<std::size_t, 3>> faces;
    if (!CGAL::IO::read_STL(path, points, faces) || faces.empty())
        return "cannot be read";
    if (!pmp::is_polygon_soup_a_polygon_mesh(faces))
        return "is not an oriented manifold";
    CGAL::Surface_mesh<Point> mesh;
    pmp::polygon_soup_to_polygon_mesh(points, faces, mesh);
    if (!CGAL::is_closed(mesh))
        return "is open";
    return pmp::does_self_intersect(mesh) ? "has faces that intersect or have no area" : nullptr;
}

int main(int count, char **words)
{
    const char *fault = count == 2 ? fault_of(words[1]) : "usage: cgal_judge FILE.stl";
    if (fault)
        std::cout << fault << '\n';
    return fault != nullptr;
}
