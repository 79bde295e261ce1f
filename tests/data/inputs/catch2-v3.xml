<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="v3" rng-seed="62609753" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="plain" filename="s.cpp" line="22">
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="generated" filename="s.cpp" line="19">
    <BenchmarkResults name="sum" samples="20" resamples="1000" iterations="60" clockResolution="67.2688" estimatedDuration="1.3608e+06">
      <!-- All values in nano seconds -->
      <mean value="1133.43" lowerBound="1113.55" upperBound="1176.23" ci="0.95"/>
      <standardDeviation value="64.8658" lowerBound="34.6354" upperBound="95.9761" ci="0.95"/>
      <outliers variance="0.190459" lowMild="0" lowSevere="0" highMild="0" highSevere="4"/>
    </BenchmarkResults>
    <BenchmarkResults name="sum" samples="20" resamples="1000" iterations="1" clockResolution="67.2688" estimatedDuration="1.44038e+06">
      <!-- All values in nano seconds -->
      <mean value="8291.2" lowerBound="8246" upperBound="8400.35" ci="0.95"/>
      <standardDeviation value="143.375" lowerBound="49.3136" upperBound="218.911" ci="0.95"/>
      <outliers variance="0.0475" lowMild="1" lowSevere="0" highMild="0" highSevere="3"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="fails" filename="s.cpp" line="21">
    <BenchmarkResults name="before" samples="20" resamples="1000" iterations="4" clockResolution="67.2688" estimatedDuration="1.35848e+06">
      <!-- All values in nano seconds -->
      <mean value="1068.92" lowerBound="1064.3" upperBound="1079.6" ci="0.95"/>
      <standardDeviation value="15.1697" lowerBound="7.45189" upperBound="25.8199" ci="0.95"/>
      <outliers variance="0.0475" lowMild="0" lowSevere="0" highMild="0" highSevere="3"/>
    </BenchmarkResults>
    <Expression success="false" type="REQUIRE" filename="s.cpp" line="21">
      <Original>
        sum(3)==0
      </Original>
      <Expanded>
        3 == 0
      </Expanded>
    </Expression>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="throws" filename="s.cpp" line="20">
    <BenchmarkResults name="bad">
      <failed message="no disk"/>
    </BenchmarkResults>
    <Exception filename="s.cpp" line="20">
      no disk
    </Exception>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="skips" filename="s.cpp" line="26">
    <Skip filename="s.cpp" line="26">
      no card
    </Skip>
    <OverallResult success="true" skips="1"/>
  </TestCase>
  <TestCase name="sums" filename="s.cpp" line="14">
    <BenchmarkResults name="short" samples="20" resamples="1000" iterations="53" clockResolution="67.2688" estimatedDuration="1.34726e+06">
      <!-- All values in nano seconds -->
      <mean value="1118.12" lowerBound="1104.54" upperBound="1164.64" ci="0.95"/>
      <standardDeviation value="47.992" lowerBound="5.48422" upperBound="91.4257" ci="0.95"/>
      <outliers variance="0.140459" lowMild="0" lowSevere="0" highMild="0" highSevere="3"/>
    </BenchmarkResults>
    <Section name="a &lt;b> &amp; é" filename="s.cpp" line="16">
      <BenchmarkResults name="long" samples="20" resamples="1000" iterations="4" clockResolution="67.2688" estimatedDuration="1.61816e+06">
        <!-- All values in nano seconds -->
        <mean value="4619.2" lowerBound="4507.86" upperBound="5046.89" ci="0.95"/>
        <standardDeviation value="460.557" lowerBound="9.28691" upperBound="915.624" ci="0.95"/>
        <outliers variance="0.434086" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <BenchmarkResults name="short" samples="20" resamples="1000" iterations="61" clockResolution="67.2688" estimatedDuration="1.36152e+06">
      <!-- All values in nano seconds -->
      <mean value="1128.31" lowerBound="1110.34" upperBound="1159.32" ci="0.95"/>
      <standardDeviation value="55.3083" lowerBound="28.0797" upperBound="83.2993" ci="0.95"/>
      <outliers variance="0.186995" lowMild="0" lowSevere="0" highMild="0" highSevere="4"/>
    </BenchmarkResults>
    <Section name="other" filename="s.cpp" line="17">
      <Section name="inner" filename="s.cpp" line="17">
        <BenchmarkResults name="long" samples="20" resamples="1000" iterations="4" clockResolution="67.2688" estimatedDuration="1.44216e+06">
          <!-- All values in nano seconds -->
          <mean value="2192.4" lowerBound="2187.59" upperBound="2212.3" ci="0.95"/>
          <standardDeviation value="18.4436" lowerBound="6.13406" upperBound="36.726" ci="0.95"/>
          <outliers variance="0.0475" lowMild="0" lowSevere="0" highMild="1" highSevere="2"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
      </Section>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="true" skips="0">
      <StdOut>
printed &lt;x>
      </StdOut>
    </OverallResult>
  </TestCase>
  <TestCase name="empty" filename="s.cpp" line="23">
    <BenchmarkResults name="nothing" samples="20" resamples="1000" iterations="946" clockResolution="67.2688" estimatedDuration="1.34332e+06">
      <!-- All values in nano seconds -->
      <mean value="10.4643" lowerBound="9.11908" upperBound="15.7385" ci="0.95"/>
      <standardDeviation value="5.74325" lowerBound="0.175275" upperBound="11.4431" ci="0.95"/>
      <outliers variance="0.947659" lowMild="0" lowSevere="0" highMild="1" highSevere="1"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="1" failures="2" expectedFailures="0" skips="1"/>
  <OverallResultsCases successes="4" failures="2" expectedFailures="0" skips="1"/>
</Catch2TestRun>
