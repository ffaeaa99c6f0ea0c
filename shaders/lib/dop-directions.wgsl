// The columns are the directions of each of a Dop's groups.
const DOP_DIAGONAL = mat3x3f(1, 1, 1, 1, 1, 1, 1, 1, 1);
const DOP_CORNERS = mat3x3f(1, -1, 1, 1, 1, -1, 1, -1, -1);
const DOP_SUMS = mat3x3f(1, 1, 0, 1, 0, 1, 0, 1, 1);
const DOP_DIFFERENCES = mat3x3f(1, -1, 0, 1, 0, -1, 0, 1, -1);
