* A day at a bakery: how many trays of each product earn the most?
* Flour and butter are in kg, and the oven and the bakers in hours. Up to 4 hours of overtime can be bought.
* The rent, 450, is a constant of the objective. A cafe has a standing order
* for 10 to 25 trays of croissants and brioche together.
NAME          BAKERY
OBJSENSE
    MAX
ROWS
 N  profit
 L  flour
 L  butter
 L  oven
 L  bakers
 G  cafe
COLUMNS
    bread     profit    18             flour     6
    bread     oven      0.5            bakers    0.4
    baguette  profit    14             flour     4
    baguette  oven      0.25           bakers    0.5
    croissant profit    30             flour     2
    croissant butter    1.5            oven      0.25
    croissant bakers    1              cafe      1
    brioche   profit    26             flour     3
    brioche   butter    1              oven      0.5
    brioche   bakers    0.6            cafe      1
    overtime  profit    -16            bakers    -1
RHS
    limit     flour     240            butter    30
    limit     oven      22             bakers    36
    limit     cafe      10             profit    450
RANGES
    order     cafe      15
BOUNDS
 UP most      baguette  30
 UP most      overtime  4
ENDATA
