// Spends its time in a method of a template.
module tiles;

import core.stdc.time : clock, CLOCKS_PER_SEC;

__gshared ulong laid;

struct Row(T)
{
    pragma(inline, false) void lay(T count)
    {
        foreach (tile; 0 .. count)
            laid = laid * 7 + tile;
    }
}

void main()
{
    Row!int row;
    while (clock() < CLOCKS_PER_SEC / 5)
        row.lay(1_000_000);
}
