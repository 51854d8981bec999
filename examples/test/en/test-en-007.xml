<author lang="en"><documents>
<document><![CDATA[morning night my today hurling zag the rain night long @demo]]></document>
<document><![CDATA[so my #alfa train so toque train good &amp;]]></document>
<document><![CDATA[poutine zag so long with my rain good good again &amp;]]></document>
<document><![CDATA[home morning arvo my zig so work morning my @demo]]></document>
<document><![CDATA[loonie home morning zag at train the train good 2017]]></document>
<document><![CDATA[at #alfa so work craic again 2017]]></document>
<document><![CDATA[brekkie at with zag again a again old https://example.org/p]]></document>
<document><![CDATA[the train long 🌵 good today arvo with new 2017]]></document>
<document><![CDATA[friend 🌵 with home my at loonie morning work home :(]]></document>
<document><![CDATA[hurling old a rain 🎈 with work long @demo]]></document>
</documents></author>
