"""Which of Ontario's towns grow?"""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

towns = pd.read_csv("towny.csv")
towns["population_1996"] = towns["population_1996"].fillna(towns["population_2001"])
towns["density_2016"] = np.log(towns["density_2016"])
features = StandardScaler().fit_transform(towns[["density_2016", "latitude", "longitude"]])
Ridge().fit(features, towns["pop_change_2016_2021_pct"])
