/** The names that the manual gives users, for each part of the kit. */
export const PUBLIC_NAMES = {
  geometry: [
    /^(Packed|load|store|empty|state|isSolid|transform|behind)?(Sphere|Aabb|Obb|Dop\d*)$/,
    /^(Packed|load|store|empty|state|isSolid|transform|behind)(Point|Triangle)$/,
    /^(overlap[A-Z]|intersect|VOLUME_|MEET_)/,
    /^(separatingAxis|obbCorner|frustumCorner|passesOctantSphere|SymmetricFrustum|directionAndLength)$/,
    /^(solveCubic|Roots|eigenSymmetric|Eigen|closestPointOnLine|ClosestPoint|Meeting|PlanesMeeting)$/,
  ],
  frustum: [/^(passesPlanes|touchesFrustum|classify)[A-Z]/, /^(Frustum|FrustumEdge|OUTSIDE|INTERSECTING|INSIDE)$/],
  tree: [
    /^(Ray|TreeFilter|NO_FILTER|EVERY_WORLD|TreeWalk|OverlapWalk|treeVolume|limitWalk|hit(Barycentrics|Point|Normal)|isInsidePart)$/,
    /^(start(Ray|Nearest|Overlap)Walk|next(Hit|Nearby|Overlap))$/,
  ],
  outputs: [/^(PassStatus|Pair|DispatchArgs|DrawArgs|DrawIndexedArgs)$/, /^STATUS_/],
};

/** The kit's helpers that `treeNodes` calls by name, which a release must therefore not shorten. */
export const NAMES_FOR_TSL = /^(startAtPoint|moveToFirst(Ray|Nearest))$/;
