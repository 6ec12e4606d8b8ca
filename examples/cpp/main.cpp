#include <iostream>

#include "ops.h"

int main() {
  const opwright_tf::FusedBatchNormV2::Attrs defaults;
  const auto attrs = defaults.Epsilon(1e-3f).DataFormat("NCHW");
  std::cout << defaults.epsilon_ << " " << defaults.data_format_ << "\n"
            << attrs.epsilon_ << " " << attrs.data_format_ << "\n";
}
